-- The report's replies.byClass: attempts, not faults, by class of status.
-- views: attempts
SELECT run, status_class, sum(attempts)::BIGINT AS attempts
FROM attempts
GROUP BY ALL
ORDER BY ALL
