-- id: HTTP_STATUS_NO_205_IF_CONTENT
-- title: 205 with a body
-- severity: warning
-- sets: default
-- facts: core
-- what: the body
-- skipWithout: exchanges WHERE status = 205
-- blindWithout: bodies
-- fault: A reply of 205 has a body.
-- advice: HTTP forbids a body with this status. Answer 200, or send none.
-- reasons: bodyNotRecorded
SELECT seq, 'Answered 205, which promises no body, and sent one.' AS summary, if(response_has_body, NULL, 'bodyNotRecorded') AS reason
FROM exchanges
WHERE status = 205 AND outcome = 'answered' AND response_has_body IS NOT false
