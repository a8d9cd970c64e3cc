-- What the rules could not judge, by kind, reason and operation.
-- views: not_checked
SELECT run, id, reason, operation, count(*) AS replies
FROM not_checked
GROUP BY ALL
ORDER BY ALL
