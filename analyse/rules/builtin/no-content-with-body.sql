-- id: HTTP_STATUS_NO_204_IF_CONTENT
-- title: 204 with a body
-- severity: warning
-- sets: default
-- facts: core
-- what: the body
-- skipWithout: exchanges WHERE status = 204
-- blindWithout: bodies
-- fault: A reply of 204 has a body.
-- advice: Clients drop the body, or take it for the start of the next reply. Answer 200, or send none. Most
--   clients drop it before it is recorded, so a recording made by capture is the one to trust here.
-- reasons: bodyNotRecorded
SELECT seq, 'Answered 204, which promises no body, and sent one.' AS summary, if(response_has_body, NULL, 'bodyNotRecorded') AS reason
FROM exchanges
WHERE status = 204 AND outcome = 'answered' AND response_has_body IS NOT false
