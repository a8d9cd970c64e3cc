-- id: HTTP_STATUS_NO_401_IF_NO_WWW_AUTHENTICATE
-- title: 401 without WWW-Authenticate
-- severity: warning
-- sets: default
-- facts: usual
-- what: the headers
-- skipWithout: exchanges WHERE status = 401
-- blindWithout: headers
-- fault: A reply of 401 has no WWW-Authenticate header, or an empty one.
-- advice: HTTP requires a 401 to say how to authenticate. Add a challenge, such as WWW-Authenticate: Bearer.
-- reasons: headersNotRecorded
SELECT seq, 'Answered 401 with no WWW-Authenticate header.' AS summary, if(has_demanded_header IS NULL, 'headersNotRecorded', NULL) AS reason
FROM exchanges
WHERE status = 401 AND outcome = 'answered' AND has_demanded_header IS NOT true
