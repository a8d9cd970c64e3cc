-- views: suppressed
SELECT id, problem, coalesce(cause, ''), coalesce(operation, ''), endpoint, reason, count(*) FROM suppressed GROUP BY ALL
