SELECT
    run, operation, method, template, kind, location, name, value, "within",
    declared = 1 AS declared,
    required = 1 AS required,
    if(unknown = 1, NULL, sent) AS sent,
    if(unknown = 1, NULL, succeeded) AS succeeded
FROM counted
