-- What the rules could not judge, by kind, reason and operation.
SELECT run, id, reason, operation, count(*) AS replies
FROM not_checked
GROUP BY ALL
ORDER BY ALL
