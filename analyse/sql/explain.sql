-- Every verdict on one exchange.
-- views: findings suppressed not_checked
SELECT id, 'fault', coalesce(summary, ''), to_json(coalesce(evidence, []))::VARCHAR, problem, coalesce(cause, '')
FROM findings
WHERE seq = $seq
UNION ALL
SELECT
    id, 'suppressed', concat(summary, ' Suppressed: ', reason), to_json(coalesce(evidence, []))::VARCHAR,
    problem, coalesce(cause, '')
FROM suppressed
WHERE seq = $seq
UNION ALL
SELECT id, 'notChecked', reason, '[]', '', '' FROM not_checked WHERE seq = $seq
