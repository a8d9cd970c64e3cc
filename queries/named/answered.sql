-- When each operation first answered 2xx, 500 and any 5xx, and first gave no reply. Reports and studies count these rows.
WITH statuses AS (
    SELECT run, operation, status, min(seq) AS first_seq, min(sent_at) AS first_sent_at
    FROM exchanges
    WHERE operation IS NOT NULL AND (
        status IS NOT NULL
        -- A request that never reached the API, or that the end of the recording cut off, says nothing of its operation.
        OR coalesce(ending, '') NOT IN ('refused', 'unreachable', 'captureEnded')
            AND timed_out_waiting_for IS DISTINCT FROM 'connection'
    )
    GROUP BY ALL
)
SELECT run, operation, answer, min(first_seq) AS first_seq, min(first_sent_at) AS first_sent_at
FROM (SELECT *, unnest([status_class(status), status::VARCHAR]) AS answer FROM statuses)
WHERE answer IN ('2xx', '500', '5xx', 'noReply')
GROUP BY ALL
ORDER BY ALL
