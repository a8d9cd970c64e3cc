-- id: HTTP_REPEATED_CREATE_PUT
-- title: A repeated PUT creates again
-- severity: warning
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- skipWithout: sequences WHERE method = 'PUT' AND status = 201
-- what: the sequence
-- fault: A PUT gets 201, and so does the same caller's next PUT to that path. Charged to the second.
-- exempt: Two different bodies, where the path names no item: the body may then say which item is meant.
-- advice: 201 says that the resource is new. Answer 200 or 204 when a PUT replaces one, and check that it made no duplicate.
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown
SELECT
    two.seq,
    'Answered 201 Created to a PUT on a path that the PUT before it had created.' AS summary,
    [one.seq, two.seq] AS evidence,
    coalesce(one.doubt_after, two.doubt, one.mismatch_after) AS reason
FROM sequences one JOIN sequences two ON two.seq = one.after.seq AND two.resource_key = one.resource_key
WHERE one.place = 'own' AND one.method = 'PUT' AND one.status = 201 AND one.renames IS NOT true
    AND two.place = 'own' AND two.method = 'PUT' AND two.status = 201 AND two.caller IS NOT DISTINCT FROM one.caller
    AND (two.names_item OR two.body_key = one.body_key)
