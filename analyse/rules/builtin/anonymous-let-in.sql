-- id: SECURITY_IGNORE_ANONYMOUS
-- title: Anonymous caller let in where a known one is refused
-- severity: error
-- sets: default
-- needs: callers
-- statuses: 401 403
-- fault: A request with no credentials gets a 2xx, and the same method and path is refused to a caller who has them.
--   Charged to the 2xx.
-- exempt: A 401 to credentials that never worked anywhere, a refused caller who was also let in there, and a POST, whose
--   body and not its path says what it asks for.
-- advice: The check runs only when credentials are sent, so leaving them out gets past it. Refuse anonymous callers first.
WITH refusals AS (
    SELECT method, origin, path, caller, min(seq) AS proof
    FROM exchanges
    WHERE caller <> 'anonymous' AND method <> 'POST' AND (status = 403 OR status = 401 AND caller IN (SELECT caller FROM successes WHERE caller <> 'somebody'))
    GROUP BY ALL
),
refused AS (
    SELECT method, origin, path, min(proof) AS proof
    FROM refusals ANTI JOIN (SELECT method, origin, path, caller FROM exchanges WHERE status BETWEEN 200 AND 299) USING (method, origin, path, caller)
    GROUP BY ALL
)
SELECT
    seq,
    'Answered ' || status || ' to a request with no credentials, and refused the same to a caller who had them.' AS summary,
    list_sort([proof, seq]) AS evidence
FROM exchanges JOIN refused USING (method, origin, path)
WHERE caller = 'anonymous' AND status BETWEEN 200 AND 299 AND outcome = 'answered' AND method <> 'OPTIONS'
