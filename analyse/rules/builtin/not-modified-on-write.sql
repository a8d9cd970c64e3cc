-- id: HTTP_STATUS_NO_304_IF_NO_GET_OR_HEAD
-- title: 304 to a method other than GET or HEAD
-- severity: warning
-- sets: default
-- facts: core
-- skipWithout: exchanges WHERE status = 304
-- fault: A method other than GET, HEAD and QUERY is answered 304.
-- advice: 304 tells a reader that its cached copy is still good. For a write whose condition failed, answer 412; for one
--   that changed nothing, 200 or 204.
SELECT seq, 'Answered 304 Not Modified to a ' || method || '.' AS summary
FROM exchanges
WHERE status = 304 AND method NOT IN ('GET', 'HEAD', 'QUERY') AND outcome = 'answered'
