-- id: SECURITY_NOT_RECOGNIZED_AUTHENTICATED
-- title: Good credentials not recognised
-- severity: error
-- needs: operations callers
-- facts: usual
-- views: successes
-- what: the caller
-- skipWithout: exchanges WHERE status = 401
-- fault: A caller gets 401, although the same credentials got a 2xx from an operation that refused somebody else.
-- exempt: Credentials that have lapsed, a request without the kind of credential that the operation asks for, and an
--   operation that the document leaves open, such as a login.
-- advice: The API takes a known caller for a stranger. If they may not do this, answer 403; otherwise fix how the
--   operation reads credentials.
-- threshold lapse_seconds = 60: How long after their last success credentials that never work again may have expired.
-- reason mayHaveLapsed: the credentials never worked again, so they may have expired
-- reasons: otherWrite
WITH refused AS (
    SELECT operation, min(caller) AS one, max(caller) AS another, arg_min(seq, (caller, seq)) AS of_one, arg_max(seq, (caller, seq)) AS of_another
    FROM exchanges
    WHERE status IN (401, 403) AND caller IS NOT NULL
    GROUP BY ALL
),
accepted AS (
    SELECT caller, operation, [first_seq, if(caller <> one, of_one, of_another)] AS proof, last_seq AS latest
    FROM successes JOIN refused USING (operation)
    WHERE caller NOT IN ('anonymous', 'somebody') AND (caller <> one OR caller <> another)
        -- An operation that lets strangers in proves nothing about credentials.
        AND operation NOT IN (SELECT operation FROM successes WHERE caller = 'anonymous' AND operation IS NOT NULL)
),
known AS (
    FROM (SELECT caller, min(proof) AS proof, max(latest) AS latest FROM accepted GROUP BY ALL)
    JOIN (SELECT seq AS latest, sent_at AS worked_at FROM exchanges) USING (latest)
),
rejected AS (
    SELECT seq, caller, operation, proof, latest, credentials_fit, (epoch_us(sent_at) - epoch_us(worked_at)) / 1e6 AS waited
    FROM exchanges JOIN known USING (caller)
    WHERE status = 401 AND outcome = 'answered' AND declared
),
-- Turned away, after its last success, by an operation that had let it in.
lapsed AS (SELECT DISTINCT caller, true AS has_lapsed FROM rejected SEMI JOIN successes USING (caller, operation) WHERE seq > latest),
-- The account may have been switched off since it last worked, or not yet been made.
interrupted AS (
    SELECT r.seq
    FROM rejected r
    ASOF LEFT JOIN (SELECT seq, caller FROM exchanges WHERE status BETWEEN 200 AND 299) worked
        ON worked.caller = r.caller AND worked.seq < r.seq
    ASOF JOIN (SELECT seq FROM exchanges WHERE may_change_rights AND coalesce(status, 0) < 400) granted ON granted.seq < r.seq
    WHERE granted.seq >= coalesce(worked.seq, 0)
)
SELECT
    seq,
    'Answered 401 to ' || caller || ', whose credentials work on other requests.' AS summary,
    list_sort(list_append(proof, seq)) AS evidence,
    CASE
        WHEN seq > latest AND (has_lapsed OR waited > getvariable('lapse_seconds')) THEN 'mayHaveLapsed'
        WHEN seq IN (FROM interrupted) THEN 'otherWrite'
    END AS reason
FROM rejected LEFT JOIN lapsed USING (caller)
WHERE credentials_fit IS NOT false
    AND operation NOT IN (SELECT operation FROM operations JOIN runs USING (run) WHERE declares_security AND NOT secured)
