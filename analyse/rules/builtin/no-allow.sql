-- id: HTTP_STATUS_NO_405_IF_NO_ALLOW
-- title: 405 without Allow
-- severity: warning
-- sets: default
-- facts: usual
-- what: the headers
-- skipWithout: exchanges WHERE status = 405
-- blindWithout: headers
-- about: path
-- fault: A reply of 405 has no Allow header, or an empty one.
-- advice: HTTP requires a 405 to list the methods that the path does take. Add an Allow header.
-- reasons: headersNotRecorded
SELECT seq, 'Answered 405 with no Allow header.' AS summary, if(has_demanded_header IS NULL, 'headersNotRecorded', NULL) AS reason
FROM exchanges
WHERE status = 405 AND outcome = 'answered' AND has_demanded_header IS NOT true
