-- id: HTTP_MISLEADING_CREATE_PUT
-- title: A PUT creates what was already there
-- severity: warning
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- skipWithout: sequences WHERE method = 'PUT' AND status = 201
-- what: the sequence
-- fault: A GET gets a 2xx, and the same caller's PUT to that path then gets 201. Charged to the PUT.
-- exempt: A path that names no item, and a GET that showed an empty object or list, or an item marked as deleted.
-- advice: 201 says that the resource is new. Answer 200 or 204 when a PUT replaces one.
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown
SELECT
    seq,
    'Answered 201 Created to a PUT on a path that a GET had just found.' AS summary,
    [before.seq, seq] AS evidence,
    coalesce(doubt_before, mismatch_before) AS reason
FROM sequences
WHERE place = 'own' AND method = 'PUT' AND status = 201 AND names_item AND renames IS NOT true
    AND before.reads AND before.status BETWEEN 200 AND 299 AND before.caller IS NOT DISTINCT FROM caller
    AND before.shows_nothing IS NOT true AND before.shows_deleted IS NOT true
