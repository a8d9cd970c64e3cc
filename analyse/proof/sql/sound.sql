-- For each route with a finding, the first request that it served with none.
WITH routed AS (
    SELECT
        seq,
        coalesce(operation, method || ' ' || folded_path, '') AS route,
        status BETWEEN 200 AND 299 AND outcome = 'answered' AS served,
        seq IN (SELECT seq FROM findings) AS faulty
    FROM exchanges
)
SELECT route, min(seq)
FROM routed
WHERE served AND NOT faulty AND route IN (SELECT route FROM routed WHERE faulty)
GROUP BY route
