-- id: HTTP_INVALID_MERGE_PATCH
-- title: A PATCH changed what it left out
-- severity: error
-- sets: default
-- needs: clock document
-- facts: usual
-- views: sequences
-- what: the sequence
-- fault: Between two GETs by one caller, a PATCH in JSON gets a 2xx, and a member that its schema declares and that it
--   left out has gone or changed. An explicit null counts as sent. Charged to the PATCH.
-- exempt: A PATCH answered 202, the inside of nested values, and members that are readOnly, secret or the server's own.
-- advice: A merge patch leaves alone what it does not name. Tell an absent member from a null one when reading the body. If
--   the server derives the member from others, mark it readOnly.
-- reasons: bodyNotRecorded tooManyMembers repeatedMember overlapped otherWrite addressDiffers
--   tooFarApart mayBeRedirected
WITH compared AS (
    SELECT
        seq, status, [before.seq, seq, after.seq] AS evidence, coalesce(doubt_before, doubt_after) AS doubt,
        coalesce(body_doubt, before.body_doubt, after.body_doubt) AS unread,
        sent_members::JSON::MAP(VARCHAR, VARCHAR) AS sent,
        writable_members::JSON::MAP(VARCHAR, VARCHAR) AS writable,
        before.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS known,
        after.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS shown
    FROM sequences
    WHERE place = 'own' AND method = 'PATCH' AND status BETWEEN 200 AND 299 AND (merges OR body_doubt IS NOT NULL)
        AND before.reads AND before.status BETWEEN 200 AND 299 AND after.reads AND after.status BETWEEN 200 AND 299
        AND before.caller IS NOT DISTINCT FROM after.caller
),
judged AS (
    SELECT *, list_min(list_filter(map_keys(writable), lambda name:
        sent[name] IS NULL AND shown IS NOT NULL AND '?' NOT IN (known[name], coalesce(shown[name], ''))
            AND known[name][2:] <> coalesce(shown[name][2:], '')
    )) AS changed
    FROM compared
)
SELECT
    seq,
    'Answered ' || status || ' to a PATCH that left out ' || changed || ', which has ' || if(shown[changed] IS NULL, 'gone.', 'changed.') AS summary,
    evidence,
    coalesce(doubt, unread) AS reason
FROM judged
WHERE changed IS NOT NULL OR unread IS NOT NULL
