-- The first and last 2xx of each caller on each operation.
SELECT caller, operation, min(seq) AS first_seq, max(seq) AS last_seq
FROM exchanges
WHERE status BETWEEN 200 AND 299 AND caller IS NOT NULL
GROUP BY ALL
