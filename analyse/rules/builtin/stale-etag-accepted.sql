-- id: HTTP_STALE_ETAG_ACCEPTED
-- title: An outdated If-Match was accepted
-- severity: error
-- sets: default
-- since: 0.10.0
-- needs: clock
-- facts: usual
-- views: sequences
-- skipWithout: exchanges WHERE if_match_key IS NOT NULL
-- what: the sequence
-- refusals: 412
-- blindWithout: headers
-- fault: A write gets a 2xx although its If-Match holds a tag that the resource once had, and the step before it showed
--   another. Charged to the write.
-- exempt: If-Match with * or several tags, a tag that the API was never seen to give, and tags of different callers or
--   media types.
-- advice: Two clients can overwrite each other unawares. Compare If-Match with the current ETag in the same transaction as
--   the write, and answer 412 when they differ.
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown
WITH accepted AS (
    SELECT w.*, coalesce(w.doubt_before, p.doubt_after, w.mismatch_before) AS reason
    FROM sequences w LEFT JOIN sequences p ON p.seq = w.before.seq AND p.resource_key = w.resource_key
    WHERE w.place = 'own' AND w.if_match_key <> w.before.etag_key AND w.before.address_key = w.address_key
        AND w.before.caller IS NOT DISTINCT FROM w.caller
),
given AS (
    SELECT coalesce(created_key, address_key) AS address_key, etag_key, caller, content_type, min(seq) AS proof, min(epoch_us(sent_at)) AS given_at
    FROM exchanges
    WHERE etag_key IN (SELECT if_match_key FROM accepted)
    GROUP BY ALL
)
SELECT
    seq,
    'Answered ' || status || ' to a ' || method || ' whose If-Match held a tag that the resource no longer had.' AS summary,
    [proof, before.seq, seq] AS evidence,
    reason
FROM accepted JOIN given ON given.address_key = accepted.address_key AND etag_key = if_match_key
WHERE given_at < before.began AND given.caller IS NOT DISTINCT FROM accepted.caller AND coalesce(content_type = before.content_type, true)
