-- id: SECURITY_MASS_ASSIGNMENT
-- title: Suspected mass assignment
-- severity: warning
-- needs: clock document
-- facts: usual
-- views: sequences
-- what: the sequence
-- refusals: 400 413 415 422
-- fault: A PUT or PATCH sends a readOnly member and gets a 2xx, and the GET after it shows that value where the GET before
--   it showed another. Charged to the write.
-- exempt: Nested values, and members that change by themselves, such as updatedAt and version.
-- advice: This is a suspicion: the server may have come to the same value by itself. Copy only the members that clients may
--   set from a request into the resource.
-- reasons: bodyNotRecorded tooManyMembers repeatedMember overlapped otherWrite addressDiffers
--   tooFarApart mayBeRedirected
WITH compared AS (
    SELECT
        seq, method, [before.seq, seq, after.seq] AS evidence, coalesce(doubt_before, doubt_after) AS reason,
        read_only_members::JSON::MAP(VARCHAR, VARCHAR) AS sent,
        before.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS known,
        after.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS shown
    FROM sequences
    WHERE place = 'own' AND read_only_members <> '{}' AND before.shown_members <> after.shown_members
        AND before.caller IS NOT DISTINCT FROM after.caller
),
judged AS (
    SELECT *, list_min(list_filter(map_keys(sent), lambda name:
        sent[name][1] IN ('n', 'b', 's') AND shown[name] = sent[name] AND known[name] IS DISTINCT FROM '?'
            AND coalesce(known[name][2:], '') <> sent[name][2:]
    )) AS assigned
    FROM compared
)
SELECT seq, 'The readOnly member ' || assigned || ' took the value that a ' || method || ' sent for it.' AS summary, evidence, reason
FROM judged
WHERE assigned IS NOT NULL
UNION ALL
SELECT seq, NULL, [before.seq, seq, after.seq], coalesce(body_doubt, before.body_doubt, after.body_doubt) AS unread
FROM sequences
WHERE place = 'own' AND status BETWEEN 200 AND 299 AND (read_only_members <> '{}' OR body_doubt IS NOT NULL) AND unread IS NOT NULL
    AND before.reads AND before.status < 300 AND after.reads AND after.status < 300
