-- Every fault, with what the catalogue and the settings say of it. Of the suppressions that fit, the first counts.
SELECT
    run, seq, id, operation, status, status_class(status) AS status_class, sent_at, summary, evidence, code, severity,
    problem, cause, endpoint, request_size,
    list_filter(listed, lambda entry:
        -- "METHOD /template" names an operation that has an id just as well.
        entry.operation IS NULL OR entry.operation IN (v.operation, v.method || ' ' || v.template)
    )[1].reason AS reason
FROM verdicts v
LEFT JOIN (SELECT id, code, severity FROM kinds) USING (id)
LEFT JOIN (SELECT id, list(s ORDER BY position) AS listed FROM suppressions s GROUP BY id) USING (id)
WHERE v.reason IS NULL
