-- id: HTTP_UPDATE_READ_INCONSISTENCY
-- title: An update does not show
-- severity: error
-- sets: default
-- since: 0.10.0
-- needs: clock
-- facts: usual
-- views: readbacks
-- what: the sequence
-- fault: A PUT or PATCH gets a 2xx, and the same caller's next GET shows a member that was sent as missing or different.
--   Charged to the write.
-- exempt: A write answered 202. Members that are readOnly, writeOnly, secret, nested or the server's own, such as id and
--   updatedAt. Values that servers tidy, such as dates, addresses and markup, or that are off their schema.
-- advice: The API accepted a value and does not serve it. Store it before answering, or refuse it. If clients may not set
--   the member, mark it readOnly.
-- reasons: bodyNotRecorded tooManyMembers repeatedMember overlapped otherWrite addressDiffers
--   tooFarApart mayBeRedirected
SELECT
    seq,
    'Answered ' || status || ' to a ' || method || ', and the next GET did not show ' || lost || ' as it was sent.' AS summary,
    [seq, read_seq] AS evidence,
    coalesce(doubt, unread) AS reason
FROM readbacks
WHERE lost IS NOT NULL OR unread IS NOT NULL
