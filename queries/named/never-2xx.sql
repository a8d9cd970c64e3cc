-- Declared operations that never answered 2xx, with how often they were tried and what they did answer.
SELECT
    run, operation, method, template,
    coalesce(sum(attempts), 0)::BIGINT AS attempts,
    coalesce(list(status ORDER BY status) FILTER (status IS NOT NULL), []) AS answered
FROM operations LEFT JOIN attempts USING (run, operation)
GROUP BY ALL
HAVING count(*) FILTER (status BETWEEN 200 AND 299) = 0
ORDER BY run, attempts DESC, operation
