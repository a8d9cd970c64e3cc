-- When the run began and ended, in microseconds, and the origin that most of it went to.
SELECT min(began), max(ended), first(origin ORDER BY requests DESC, origin)
FROM (
    SELECT origin, count(*) AS requests, min(epoch_us(sent_at)) AS began, max(epoch_us(sent_at) + (coalesce(elapsed_ms, 0) * 1000)::BIGINT) AS ended
    FROM exchanges
    GROUP BY origin
)
