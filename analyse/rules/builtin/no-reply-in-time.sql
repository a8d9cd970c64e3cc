-- id: SECURITY_CALL_TIMEOUT
-- title: No reply in time
-- severity: error
-- sets: restest default
-- switch: noReplyInTime
-- facts: core
-- skipWithout: exchanges WHERE outcome = 'failed'
-- what: the wait
-- fault: The request reached the API and no reply began: the source says that the wait timed out, or capture saw the
--   client give up after the threshold.
-- exempt: A connection that was refused, reset or never made, a body that stalled after its headers, and a request
--   that was cut by the end of the capture.
-- advice: The API kept the connection open and said nothing. Send the request again by itself. If it hangs, look for
--   an unbounded loop, query or lock: a few such requests can tie up the server.
-- threshold no_reply_seconds = 5: How long a client must have waited before its giving up counts as a timeout.
-- reason gaveUpEarly: the client gave up before the wait reached the threshold
-- reason noReasonGiven: no reply came, and the recording does not say why
SELECT
    seq,
    'No reply came' || coalesce(' in ' || round(elapsed_ms / 1000, 1) || ' s', ' before the client timed out') || '.' AS summary,
    CASE
        WHEN timed_out_waiting_for = 'reply' THEN NULL
        -- Another recorder's word that the client left does not say that it had been waiting.
        WHEN ending IS NULL OR elapsed_ms IS NULL OR (SELECT source FROM runs) NOT IN ('capture', 'replay') THEN 'noReasonGiven'
        WHEN elapsed_ms < getvariable('no_reply_seconds') * 1000 THEN 'gaveUpEarly'
    END AS reason
FROM exchanges
WHERE outcome = 'failed'
    AND (timed_out_waiting_for = 'reply' OR timed_out_waiting_for IS NULL AND (ending IS NULL OR ending = 'abandoned'))
