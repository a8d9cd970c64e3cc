-- id: SECURITY_SQL_INJECTION
-- title: Suspected SQL injection
-- severity: warning
-- needs: operations
-- facts: deep
-- refusals: 400 413 415 422
-- fault: A request that carries an SQL call to sleep for 3 s or more takes at least that long, or times out, on an operation
--   that answered a request without one in under the threshold.
-- exempt: An operation that was also that slow without such a call.
-- advice: This is a suspicion. Send the request again with two different delays: if the time follows the delay, the input
--   reaches the database as SQL. Pass it as a bound parameter.
-- threshold quick_reply_seconds = 2: How quick a request without a sleep must have been.
WITH probes AS (
    SELECT seq, operation, sleep_seconds, elapsed_ms
    FROM exchanges
    WHERE sleep_seconds >= 3 AND (elapsed_ms >= sleep_seconds * 1000 OR timed_out_waiting_for = 'reply')
),
plain AS (
    SELECT
        operation,
        min(seq) FILTER (outcome = 'answered' AND elapsed_ms < getvariable('quick_reply_seconds') * 1000) AS proof,
        max(elapsed_ms) AS slowest
    FROM exchanges
    WHERE sleep_seconds IS NULL AND operation IN (SELECT operation FROM probes)
    GROUP BY ALL
)
SELECT
    seq,
    'A request that asks the database to sleep for ' || sleep_seconds || ' s '
        || coalesce('took ' || round(elapsed_ms / 1000, 1) || ' s', 'timed out') || ', where others are quick.' AS summary,
    list_sort([proof, seq]) AS evidence
FROM probes JOIN plain USING (operation)
WHERE proof IS NOT NULL AND slowest < sleep_seconds * 1000
