-- id: HTTP_NON_IDEMPOTENT_PUT
-- title: A repeated PUT changed the resource again
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- what: the sequence
-- fault: One caller sends the same PUT twice, and a GET of that path or of a parent follows each. Between the GETs, a number
--   or a boolean differs, or the length of an array. Charged to the second PUT.
-- exempt: Strings, nested values, and members that change by themselves, such as updatedAt and version.
-- advice: Clients and proxies repeat a PUT when its reply is lost. Have it set the resource, not add to it, or make it a POST.
-- reasons: bodyNotRecorded tooManyMembers repeatedMember overlapped otherWrite addressDiffers
--   tooFarApart mayBeRedirected
WITH puts AS (
    FROM sequences
    WHERE place <> 'target' AND method = 'PUT' AND status BETWEEN 200 AND 299 AND after.reads AND after.status BETWEEN 200 AND 299
),
compared AS (
    SELECT
        two.seq, [one.seq, two.before.seq, two.seq, two.after.seq] AS evidence,
        coalesce(two.before.body_doubt, two.after.body_doubt) AS unread,
        coalesce(one.doubt_after, CASE WHEN one.quiet_until < two.began THEN 'otherWrite' END, two.doubt_before, two.doubt_after) AS doubt,
        two.before.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS known,
        two.after.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS shown
    FROM puts one JOIN puts two ON two.resource_key = one.resource_key AND two.began = one.next_write AND two.sent_to = one.sent_to
    WHERE two.seq <> one.seq AND two.body_key = one.body_key AND two.caller IS NOT DISTINCT FROM one.caller AND two.before.reads
        AND two.before.address_key = two.after.address_key AND two.before.caller IS NOT DISTINCT FROM two.after.caller
        AND two.before.status BETWEEN 200 AND 299
),
judged AS (
    SELECT *, list_min(list_filter(map_keys(known), lambda name:
        known[name][1] IN ('n', 'b', 'a') AND shown[name][1] = known[name][1] AND shown[name] <> known[name]
    )) AS changed
    FROM compared
)
SELECT
    seq,
    'The same PUT, sent again, changed ' || if(changed = '[]', 'the length of the list', changed) || '.' AS summary,
    evidence,
    coalesce(doubt, unread) AS reason
FROM judged
WHERE changed IS NOT NULL OR unread IS NOT NULL
