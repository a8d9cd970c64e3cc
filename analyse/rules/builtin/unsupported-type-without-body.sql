-- id: HTTP_STATUS_NO_415_IF_NO_PAYLOAD
-- title: 415 without a request body
-- severity: warning
-- sets: default
-- facts: usual
-- what: the request's body
-- skipWithout: exchanges WHERE status = 415
-- blindWithout: bodies
-- fault: A request with no body is answered 415.
-- advice: The status blames the type of a body that was not sent. If a body is required, answer 400 and say so.
-- reasons: bodyNotRecorded
SELECT seq, 'Answered 415 to a request that had no body.' AS summary, if(request_has_body IS NULL, 'bodyNotRecorded', NULL) AS reason
FROM exchanges
WHERE status = 415 AND outcome = 'answered' AND request_has_body IS NOT true
