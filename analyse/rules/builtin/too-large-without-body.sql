-- id: HTTP_STATUS_NO_413_IF_NO_PAYLOAD
-- title: 413 without a request body
-- severity: warning
-- sets: default
-- facts: usual
-- what: the request's body
-- skipWithout: exchanges WHERE status = 413
-- blindWithout: bodies
-- fault: A request with no body is answered 413.
-- advice: The status blames a body that was not sent. If the address or the headers are too long, answer 414 or 431.
-- reasons: bodyNotRecorded
SELECT seq, 'Answered 413 to a request that had no body.' AS summary, if(request_has_body IS NULL, 'bodyNotRecorded', NULL) AS reason
FROM exchanges
WHERE status = 413 AND outcome = 'answered' AND request_has_body IS NOT true
