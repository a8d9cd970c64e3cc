-- The statuses of the $most commonest endpoints that fit no operation, named as the view findings names them.
WITH statuses AS (
    SELECT concat(method, ' ', folded_path) AS endpoint, coalesce(status, 0) AS status, count(*) AS requests
    FROM exchanges
    WHERE operation IS NULL
    GROUP BY ALL
),
commonest AS (
    SELECT endpoint, sum(requests) AS total FROM statuses GROUP BY endpoint ORDER BY total DESC, endpoint LIMIT $most
)
SELECT endpoint, status, requests FROM statuses JOIN commonest USING (endpoint) ORDER BY total DESC, endpoint, status
