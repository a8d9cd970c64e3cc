-- Every fault, with what the catalogue and the settings say of it. Of the suppressions that fit, the first counts.
SELECT
    run, seq, id, operation, status, status_class(status) AS status_class, sent_at, summary, evidence, code, severity,
    problem, cause, endpoint, request_size,
    list_filter(listed, lambda entry:
        (entry.id IS NULL OR entry.id = v.id)
        AND (entry.problem IS NULL OR entry.problem = v.problem)
        AND (entry.operation IS NULL OR entry.operation IN (v.operation, v.endpoint))
    )[1].reason AS reason
FROM verdicts v
LEFT JOIN (SELECT id, code, severity FROM kinds) USING (id)
CROSS JOIN (SELECT list(s ORDER BY position) AS listed FROM suppressions s WHERE ended_on IS NULL)
WHERE v.reason IS NULL
