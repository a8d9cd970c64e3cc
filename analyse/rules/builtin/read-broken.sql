-- id: HTTP_BROKEN_READ
-- title: A read broke after a write
-- severity: error
-- sets: default
-- since: 0.10.0
-- needs: clock
-- facts: usual
-- views: steps sequences
-- skipWithout: sequences WHERE after.status >= 500
-- what: the sequence
-- fault: A GET that once got a 2xx gets a 5xx, for the same caller, right after a write to its path. Charged to that GET.
-- exempt: A GET that had already failed before the write, and one after a DELETE, which only mishandles a missing resource.
-- advice: The write stored something that the read cannot handle, so one bad request can break the resource for everybody.
--   Refuse that value when it is written.
-- reason mayBeOutage: the GET got 502, 503 or 504, so the server may have been down for another reason
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown
WITH broken AS (
    FROM sequences
    WHERE place = 'own' AND changes AND method <> 'DELETE' AND after.reads AND after.status BETWEEN 500 AND 599
),
history AS (
    SELECT
        address_key, coalesce(caller, '') AS reader,
        first({'seq': seq, 'ended': ended} ORDER BY ended, seq) FILTER (status < 300) AS worked,
        min(began) FILTER (status >= 500) AS first_failed
    FROM steps JOIN (SELECT seq, caller FROM exchanges WHERE address_key IN (SELECT after.address_key FROM broken)) USING (seq)
    WHERE reads
    GROUP BY ALL
)
SELECT
    after.seq AS seq,
    'Answered ' || after.status || ' to a GET that had worked until a ' || method || ' to its path.' AS summary,
    [worked.seq, broken.seq, after.seq] AS evidence,
    coalesce(doubt_after, nullif(mismatch_after, 'otherCaller'), CASE
        WHEN worked.ended > began THEN 'overlapped'
        WHEN after.status IN (502, 503, 504) THEN 'mayBeOutage'
    END) AS reason
FROM broken JOIN history ON history.address_key = after.address_key AND reader = coalesce(after.caller, '')
WHERE (worked.ended <= began OR worked.seq = before.seq) AND (first_failed >= began OR before.reads AND before.status < 300)
