-- Which replies each criterion for unique 5xx merged. A group goes by the lowest seq in it.
SELECT
    run, seq, x.operation, x.status, restgym_group, aratrl_group,
    if(bodies_recorded AND x.status < 600, min(seq) OVER (PARTITION BY run, m.message, x.status < 600), NULL)
        AS message_group,
    m.message
FROM error_buckets
JOIN (SELECT run, seq, operation, status FROM exchanges) x USING (run, seq)
LEFT JOIN (SELECT run, seq, message FROM messages) m USING (run, seq)
ORDER BY run, seq
