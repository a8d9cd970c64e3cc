-- Requests that fit no operation, by method and path, the commonest first.
SELECT run, method, path, count(*) AS requests
FROM exchanges
WHERE operation IS NULL
GROUP BY ALL
ORDER BY run, requests DESC, method, path
