-- id: SECURITY_MASS_ASSIGNMENT
-- title: Suspected mass assignment
-- severity: warning
-- needs: clock document
-- facts: usual
-- views: members unread
-- skipWithout: sequences WHERE after.status < 300
-- what: the sequence
-- refusals: 400 413 415 422
-- blindWithout: bodies
-- fault: A PUT or PATCH sends a readOnly member and gets a 2xx, and the GET after it shows that value where the GET before
--   it showed another. Charged to the write.
-- exempt: Members that change by themselves, such as updatedAt and version.
-- advice: This is a suspicion: the server may have come to the same value by itself. Copy only the members that clients may
--   set from a request into the resource.
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown
--   bodyNotRecorded itemNotFound tooManyMembers repeatedMember
SELECT
    seq,
    'The readOnly member ' || member || ' took the value that a ' || method || ' sent for it.' AS summary,
    [before_seq, seq, after_seq] AS evidence,
    coalesce(doubt_before, doubt_after) AS reason,
    member AS cause,
    true AS per_operation
FROM members
WHERE place = 'own' AND role = 'readOnly' AND before_reads AND NOT creates
    AND tidy_shown = tidy_sent AND coalesce(tidy_known, '0') <> tidy_sent
UNION ALL
SELECT seq, NULL, NULL, coalesce(reason, reason_before), NULL, true
FROM unread
WHERE method IN ('PUT', 'PATCH') AND status BETWEEN 200 AND 299 AND reads_may_differ
