-- How long each run took, from the first request being sent until the last exchange ended.
SELECT run, started_at, ended_at, epoch(ended_at - started_at) AS seconds
FROM (
    SELECT
        run,
        min(sent_at) AS started_at,
        make_timestamptz(max(epoch_us(sent_at) + (coalesce(elapsed_ms, 0) * 1000)::BIGINT)) AS ended_at
    FROM exchanges
    GROUP BY run
)
ORDER BY run
