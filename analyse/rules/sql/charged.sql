-- What the tables of a report need of the exchange that a verdict is charged to.
SELECT
    seq, operation, method, template, status, sent_at, request_size, reply_redirected,
    -- An operation that only the recording names has no template.
    coalesce(method || ' ' || template, operation, concat(method, ' ', folded_path)) AS endpoint
FROM exchanges
