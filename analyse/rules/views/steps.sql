-- Each exchange that can be part of a sequence, with the microseconds between which it surely took effect.
WITH clock AS (
    SELECT
        clock_step_nanos // 1000 - 1 AS blur,
        (getvariable('settle_seconds') * 1e6)::BIGINT AS settle,
        -- A client that hides redirects times only the last hop, and Schemathesis works the start back from a stamp
        -- that it takes later. Such a start is late, which misleads only where requests were in flight together.
        CASE WHEN redirects_hidden AND EXISTS (
            SELECT seq FROM exchanges
            WHERE run IN (SELECT run FROM runs WHERE redirects_hidden) AND elapsed_ms IS NOT NULL
            QUALIFY epoch_us(sent_at) < lag(epoch_us(sent_at) + elapsed_ms * 1000) OVER (ORDER BY sent_at, seq)
        ) THEN 20_000 ELSE 0 END AS lateness
    FROM runs
)
SELECT
    seq, hash(resource) AS resource_key, coalesce(created_key, address_key) AS address_key, hash(caller) AS caller_key,
    method = 'GET' AS is_get,
    step IN ('write', 'pending') AS changes,
    step = 'read' AS reads,
    CASE WHEN outcome = 'answered' AND step <> 'pending' THEN status::SMALLINT END AS status,
    -- With no duration, the time may be that of either end. With no time, it may have been at any.
    coalesce(epoch_us(sent_at) - if(elapsed_ms IS NULL, settle, lateness), -4e18::BIGINT) AS began,
    coalesce(
        epoch_us(sent_at) + coalesce((elapsed_ms * 1000)::BIGINT, settle) + if(step = 'pending', settle, blur),
        4e18::BIGINT
    ) AS ended
FROM exchanges, clock
WHERE step IS NOT NULL AND (sent_at IS NOT NULL OR step IN ('write', 'pending'))
