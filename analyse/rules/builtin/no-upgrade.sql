-- id: HTTP_STATUS_NO_426_IF_NO_UPGRADE
-- title: 426 without Upgrade
-- severity: warning
-- sets: default
-- facts: usual
-- what: the headers
-- skipWithout: exchanges WHERE status = 426
-- blindWithout: headers
-- fault: A reply of 426 has no Upgrade header, or an empty one.
-- advice: HTTP requires a 426 to name the protocol to change to. Add an Upgrade header.
-- reasons: headersNotRecorded
SELECT seq, 'Answered 426 with no Upgrade header.' AS summary, if(has_demanded_header IS NULL, 'headersNotRecorded', NULL) AS reason
FROM exchanges
WHERE status = 426 AND outcome = 'answered' AND has_demanded_header IS NOT true
