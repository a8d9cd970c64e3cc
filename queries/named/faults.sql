-- Faults by kind, operation and class of status. The report's fault tables are sums of these rows.
-- views: findings
SELECT
    run, id, code, severity, operation, status_class,
    count(*) AS faults, min(seq) AS first_seq, min(sent_at) AS first_seen_at, max(sent_at) AS last_seen_at
FROM findings
GROUP BY ALL
ORDER BY run, code, id, operation, status_class
