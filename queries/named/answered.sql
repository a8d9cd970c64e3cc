-- When each operation first answered 2xx, 500 and any 5xx. Reports and studies count these rows.
WITH statuses AS (
    SELECT run, operation, status, min(seq) AS first_seq, min(sent_at) AS first_sent_at
    FROM exchanges
    WHERE operation IS NOT NULL
    GROUP BY ALL
)
SELECT run, operation, answer, min(first_seq) AS first_seq, min(first_sent_at) AS first_sent_at
FROM (SELECT *, unnest([status_class(status), status::VARCHAR]) AS answer FROM statuses)
WHERE answer IN ('2xx', '500', '5xx')
GROUP BY ALL
ORDER BY ALL
