-- id: HTTP_NON_IDEMPOTENT_PUT
-- title: A repeated PUT changed the resource again
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences members
-- skipWithout: sequences WHERE method = 'PUT' AND status < 300 AND after.status < 300
-- what: the sequence
-- blindWithout: bodies
-- fault: One caller sends the same PUT twice, and a GET of that path or of a parent follows each. Between the GETs, a
--   number has moved by an amount that was sent, or a boolean or the length of a list differs that was sent or is the
--   parent's. Charged to the second PUT.
-- exempt: Strings, and members that change by themselves, such as updatedAt and version.
-- advice: Clients and proxies repeat a PUT when its reply is lost. Have it set the resource, not add to it, or make it a POST.
-- reason mayBeCounter: the member may count or list the writes
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown bodyNotRecorded
--   itemNotFound tooManyMembers repeatedMember
WITH puts AS (
    FROM sequences
    WHERE place IN ('own', 'parent') AND method = 'PUT' AND status BETWEEN 200 AND 299
        AND after.reads AND after.status BETWEEN 200 AND 299
),
repeats AS (
    SELECT
        two.seq, two.resource_key, [one.seq, two.before.seq, two.seq, two.after.seq] AS evidence,
        coalesce(two.before.body_doubt, two.after.body_doubt) AS unread,
        coalesce(
            one.doubt_after, if(one.quiet_until < two.began, 'otherWrite', NULL), two.doubt_before, two.doubt_after,
            two.mismatch_around
        ) AS doubt
    FROM puts one JOIN puts two
        ON two.resource_key = one.resource_key AND two.began = one.next_write AND two.sent_to = one.sent_to
    WHERE two.seq <> one.seq AND two.body_key = one.body_key AND two.caller IS NOT DISTINCT FROM one.caller
        AND two.before.reads AND two.before.status BETWEEN 200 AND 299
        AND coalesce(two.before.content_key <> two.after.content_key, true)
),
compared AS (
    SELECT
        seq, resource_key, rtrim(member, '[]') AS member, is_sent, place,
        ends_with(member, '[]') AS is_list,
        shown IN ('true', 'false') AS is_flag,
        abs(try_cast(shown AS DOUBLE) - try_cast(known AS DOUBLE)) AS step,
        list(abs(try_cast(sent AS DOUBLE))) OVER (PARTITION BY seq, resource_key) AS sent_numbers
    FROM members SEMI JOIN repeats USING (seq, resource_key)
    QUALIFY known <> shown AND NOT is_time AND (is_flag OR step > 0)
)
SELECT
    seq,
    'The same PUT, sent again, changed ' || coalesce(nullif(member, ''), 'the length of the list') || '.' AS summary,
    evidence,
    coalesce(doubt, unread, CASE
        -- A server may count the writes, or keep a list of them. A change that follows from the request is no such thing.
        WHEN (is_list OR is_flag) AND (is_sent OR place = 'parent') THEN NULL
        WHEN NOT is_list AND list_contains(sent_numbers, step) AND (is_sent OR step <> 1) THEN NULL
        ELSE 'mayBeCounter'
    END) AS reason,
    member AS cause,
    true AS per_operation
FROM repeats LEFT JOIN compared USING (seq, resource_key)
WHERE compared.seq IS NOT NULL OR unread IS NOT NULL
