-- id: SECURITY_INCONSISTENT_WRITE_AUTHORIZATION
-- title: One write forbidden, another allowed
-- severity: warning
-- needs: callers
-- facts: usual
-- what: the sequence
-- skipWithout: exchanges WHERE status = 403
-- refusals: 403 404
-- fault: One of PUT, PATCH and DELETE gets 403, and the same caller's next write to that path, by another of the three,
--   gets a 2xx. Charged to the 2xx.
-- exempt: A PUT that creates, and a path that somebody else wrote to in between.
-- advice: The check that guards one way of changing the resource seems to be missing from another. Apply it to all three.
-- reasons: overlapped otherWrite
WITH writes AS (
    SELECT
        seq, method, status, caller, outcome, sent_at,
        lag({'seq': seq, 'method': method, 'status': status, 'caller': caller, 'ended': epoch_us(sent_at) + elapsed_ms * 1000})
            OVER (PARTITION BY origin, path ORDER BY sent_at, seq) AS before
    FROM exchanges
    WHERE method IN ('PUT', 'PATCH', 'DELETE')
        AND path IN (SELECT path FROM exchanges WHERE status = 403 AND method IN ('PUT', 'PATCH', 'DELETE'))
        -- Another caller's refused write changes nothing, and so does not come between the two.
        AND (status = 403 OR status NOT BETWEEN 400 AND 499 OR status IS NULL)
)
SELECT
    seq,
    'Allowed ' || caller || ' to ' || method || ' a resource that they had just been forbidden to ' || before.method || '.' AS summary,
    [before.seq, seq] AS evidence,
    -- Rounding to milliseconds can make calls that took turns seem to overlap by one. A coarser clock can hide a whole step.
    CASE
        WHEN before.ended + (SELECT if(clock_step_nanos > 1e6, clock_step_nanos // 1000, -1000) FROM runs) > epoch_us(sent_at)
            THEN 'overlapped'
        WHEN granted > before.seq THEN 'otherWrite'
    END AS reason
FROM writes
ASOF LEFT JOIN (SELECT seq AS granted FROM exchanges WHERE may_change_rights AND coalesce(status, 0) < 400) ON granted < seq
WHERE status BETWEEN 200 AND 299 AND status <> 201 AND outcome = 'answered'
    AND before.status = 403 AND before.caller = caller AND caller <> 'somebody' AND before.method <> method
