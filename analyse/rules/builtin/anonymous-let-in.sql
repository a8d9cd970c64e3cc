-- id: SECURITY_IGNORE_ANONYMOUS
-- title: Anonymous caller let in where a known one is refused
-- severity: error
-- needs: callers
-- facts: usual
-- views: successes
-- skipWithout: exchanges WHERE status IN (401, 403)
-- refusals: 401 403
-- fault: A request with no credentials gets a 2xx, and the same method and address is refused to a caller who has them.
--   Charged to the 2xx.
-- exempt: A 401 to credentials that never worked anywhere, a refused caller who was also let in there, and a POST, whose
--   body and not its path says what it asks for.
-- advice: The check runs only when credentials are sent, so leaving them out gets past it. Refuse anonymous callers first.
-- reason mayHaveLapsed: the refused credentials never worked again, so they may have expired
-- reasons: otherWrite addressDiffers
WITH last_successes AS (SELECT caller, max(last_seq) AS latest FROM successes WHERE caller <> 'somebody' GROUP BY ALL),
refused AS MATERIALIZED (
    FROM (
        SELECT DISTINCT method, origin, path, caller
        FROM exchanges
        WHERE caller <> 'anonymous' AND method NOT IN ('POST', 'OPTIONS') AND (status = 403 OR status = 401 AND caller IN (SELECT caller FROM last_successes))
    ) ANTI JOIN (SELECT method, origin, path, caller FROM exchanges WHERE status BETWEEN 200 AND 299) USING (method, origin, path, caller)
),
-- A write by a known caller begins a new era, since it may have changed who is let in. A count with a FILTER
-- would take quadratic time on a path with no write.
history AS MATERIALIZED (
    SELECT
        seq, method, origin, path, caller, status, outcome, address_key,
        sum(if(step IN ('write', 'pending') AND caller <> 'anonymous', 1, 0)) OVER (PARTITION BY origin, path ORDER BY seq) AS era
    FROM exchanges SEMI JOIN refused USING (origin, path)
    WHERE status IN (401, 403) OR status BETWEEN 200 AND 299
),
refusals AS MATERIALIZED (
    SELECT *, status = 401 AND seq > latest AS lapsed
    FROM history SEMI JOIN refused USING (method, origin, path, caller) LEFT JOIN last_successes USING (caller)
    WHERE status = 403 OR status = 401 AND latest IS NOT NULL
),
on_path AS (SELECT method, origin, path, min(seq) AS near FROM refusals GROUP BY ALL),
at_address AS (SELECT method, address_key, true AS same FROM refusals GROUP BY ALL),
in_era AS (SELECT method, address_key, era, arg_min(seq, (lapsed, seq)) AS proof, bool_and(lapsed) AS lapsed FROM refusals GROUP BY ALL),
let_in AS MATERIALIZED (
    SELECT seq, status, path, same, proof, near, lapsed
    FROM history
    JOIN on_path USING (method, origin, path)
    LEFT JOIN at_address USING (method, address_key)
    LEFT JOIN in_era USING (method, address_key, era)
    WHERE caller = 'anonymous' AND status BETWEEN 200 AND 299 AND outcome = 'answered'
),
-- A write to a parent may have made it public, and one to the rights may have done anything.
opened AS (
    SELECT l.seq
    FROM let_in l SEMI JOIN (
        SELECT seq, rtrim(path, '/') || '/' AS below, may_change_rights
        FROM exchanges
        WHERE step IN ('write', 'pending') AND created_key IS NULL
    ) w ON w.seq > least(l.seq, proof) AND w.seq < greatest(l.seq, proof)
        AND (may_change_rights OR starts_with(path, below))
)
SELECT
    seq,
    'Answered ' || status || ' to a request with no credentials, and refused the same to a caller who had them.' AS summary,
    list_sort([coalesce(proof, near), seq]) AS evidence,
    CASE
        WHEN same IS NULL THEN 'addressDiffers'
        WHEN proof IS NULL OR seq IN (FROM opened) THEN 'otherWrite'
        WHEN lapsed THEN 'mayHaveLapsed'
    END AS reason
FROM let_in
