SELECT run, seq, id, operation, status, status_class(status) AS status_class, sent_at, reason
FROM verdicts
WHERE reason IS NOT NULL
