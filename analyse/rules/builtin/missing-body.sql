-- id: REJUDGE_MISSING_BODY
-- title: Declared body missing
-- severity: warning
-- sets: default
-- needs: document
-- facts: usual
-- skipWithout: exchanges WHERE body_promised AND response_has_body IS NOT true
-- judges: content
-- what: the body
-- blindWithout: bodies
-- fault: A reply below 500 has no body, although its response declares one that cannot be empty.
-- exempt: Text, files, streams and a schema that allows null, which may all be empty. HEAD, 204, 205, redirects and
--   Prefer: return=minimal. A success that only the default response covers, where the operation has others.
--   The bare object that a generator writes for a body that it knows nothing of.
-- advice: Clients built from the document will try to parse this body, and fail. Send it, or declare the response
--   without one.
-- reasons: bodyNotRecorded
SELECT
    seq,
    'Answered ' || status || ' with no body, although the document declares one.' AS summary,
    status AS cause,
    true AS per_operation,
    if(response_has_body IS NULL, 'bodyNotRecorded', NULL) AS reason
FROM exchanges
WHERE body_promised AND response_has_body IS NOT true AND status < 500
