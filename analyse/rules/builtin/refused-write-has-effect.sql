-- id: HTTP_SIDE_EFFECTS_FAILED_MODIFICATION
-- title: A refused write had an effect
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- what: the sequence
-- fault: Between two GETs by one caller, a PUT or PATCH gets a 4xx, and yet a member has changed to the value sent, or one
--   of the request's members has gone. Or all was 404 until that write, and the second GET gets a 2xx. Charged to the write.
-- exempt: Nested values, masked values, and members that change by themselves, such as updatedAt and version.
-- advice: A client takes a 4xx to mean that nothing happened. Check the whole request before storing any of it, or roll back.
-- reasons: bodyNotRecorded tooManyMembers repeatedMember overlapped otherWrite addressDiffers
--   tooFarApart mayBeRedirected
WITH compared AS (
    SELECT
        seq, method, status, before, after, coalesce(doubt_before, doubt_after) AS doubt,
        coalesce(body_doubt, before.body_doubt, after.body_doubt) AS unread,
        sent_members::JSON::MAP(VARCHAR, VARCHAR) AS sent,
        writable_members::JSON::MAP(VARCHAR, VARCHAR) AS writable,
        before.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS known,
        after.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS shown
    FROM sequences
    WHERE status BETWEEN 400 AND 499 AND before.method = 'GET' AND after.method = 'GET' AND after.status BETWEEN 200 AND 299
        AND before.caller IS NOT DISTINCT FROM after.caller
        AND (before.status = 404 AND status = 404 OR before.status BETWEEN 200 AND 299 AND coalesce(before.shown_members <> after.shown_members, true))
),
judged AS (
    SELECT *, list_min(list_filter(map_keys(known), lambda name: CASE
        WHEN shown[name] IS NULL THEN shown IS NOT NULL AND sent IS NOT NULL AND coalesce(sent[name], writable[name]) IS NOT NULL
        WHEN shown[name][1] IN ('n', 'b', 's') AND sent[name][1] IN ('n', 'b', 's') AND known[name] <> '?'
            THEN shown[name][2:] = sent[name][2:] AND shown[name][2:] <> known[name][2:]
    END)) AS changed
    FROM compared
)
SELECT
    seq,
    'Answered ' || status || ' to a ' || method || ', and yet '
        || CASE WHEN before.status = 404 THEN 'the resource exists after it' WHEN shown[changed] IS NULL THEN changed || ' has gone' ELSE changed || ' now has the value that it sent' END
        || '.' AS summary,
    [before.seq, seq, after.seq] AS evidence,
    coalesce(doubt, CASE WHEN before.status <> 404 THEN unread END) AS reason
FROM judged
WHERE before.status = 404 OR changed IS NOT NULL OR unread IS NOT NULL
