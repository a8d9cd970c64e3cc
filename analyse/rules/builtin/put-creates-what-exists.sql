-- id: HTTP_MISLEADING_CREATE_PUT
-- title: A PUT creates what was already there
-- severity: warning
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- what: the sequence
-- fault: A GET gets a 2xx, and the same caller's PUT to that path then gets 201. Charged to the PUT.
-- exempt: A GET that showed an empty object or list.
-- advice: 201 says that the resource is new. Answer 200 or 204 when a PUT replaces one.
-- reasons: overlapped otherWrite addressDiffers tooFarApart mayBeRedirected
SELECT
    seq,
    'Answered 201 Created to a PUT on a path that a GET had just found.' AS summary,
    [before.seq, seq] AS evidence,
    doubt_before AS reason
FROM sequences
WHERE place = 'own' AND method = 'PUT' AND status = 201 AND before.reads AND before.status BETWEEN 200 AND 299
    AND before.caller IS NOT DISTINCT FROM caller AND coalesce(before.shown_members, '') NOT IN ('{}', '{"[]":"a"}')
