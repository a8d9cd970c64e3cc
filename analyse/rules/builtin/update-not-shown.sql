-- id: HTTP_UPDATE_READ_INCONSISTENCY
-- title: An update does not show
-- severity: error
-- sets: default
-- since: 0.10.0
-- needs: clock
-- facts: usual
-- views: readbacks
-- skipWithout: sequences WHERE status < 300 AND after.status < 300
-- what: the sequence
-- blindWithout: bodies
-- fault: A PUT or PATCH gets a 2xx, and the next GET still shows a member's old value, lacks the member, or contradicts
--   the write's own reply. So does a POST to an item, where the run shows that it updates. Charged to the write.
-- exempt: A write answered 202. Members that are readOnly, writeOnly, deprecated, secret or the server's own, such as
--   id and updatedAt. Values that are off their schema or that servers rewrite, such as dates and markup. A value that
--   is only tidied, coerced, rounded, cut or decoded, or that the write's own reply shows changed.
-- advice: The API accepted a value and does not serve it. Store it before answering, or refuse it. If clients may not set
--   the member, mark it readOnly.
-- reason mayBeServers: the server may set or rewrite the member by itself
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown bodyNotRecorded
--   itemNotFound tooManyMembers repeatedMember masked
SELECT
    seq,
    'Answered ' || status || ' to a ' || method || ', and the next GET did not show ' || member || ' as it was sent.' AS summary,
    evidence,
    reason,
    member AS cause,
    true AS per_operation
FROM readbacks
