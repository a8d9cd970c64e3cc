-- Milliseconds to a whole reply, by operation: the median, 90th and 99th percentiles (nearest rank) and the longest.
SELECT run, operation, replies, ms[1] AS p50, ms[2] AS p90, ms[3] AS p99, longest
FROM (
    SELECT run, operation, count(*) AS replies, quantile_disc(elapsed_ms, [0.5, 0.9, 0.99]) AS ms, max(elapsed_ms) AS longest
    FROM exchanges
    WHERE outcome = 'answered' AND elapsed_ms IS NOT NULL
    GROUP BY ALL
)
ORDER BY run, p99 DESC, operation
