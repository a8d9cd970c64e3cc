-- Replies of 5xx by operation and message, with identifiers and numbers folded together.
WITH errors AS (
    SELECT
        run, seq, operation, status,
        coalesce(try(json_extract_string(response_body, '$.message')), try(json_extract_string(response_body, '$.error')), response_body) AS text
    FROM exchanges
    WHERE status BETWEEN 500 AND 599
)
SELECT
    run, operation, status,
    trim(regexp_replace(regexp_replace(left(text, 300), '[0-9a-fA-F-]{16,}|[0-9]+', '#', 'g'), '\s+', ' ', 'g')) AS message,
    count(*) AS replies, min(seq) AS first_seq
FROM errors
GROUP BY ALL
ORDER BY run, replies DESC, first_seq
