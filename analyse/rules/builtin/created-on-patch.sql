-- id: HTTP_STATUS_NO_201_IF_PATCH
-- title: 201 to PATCH
-- severity: warning
-- sets: default
-- facts: core
-- skipWithout: exchanges WHERE status = 201 AND method = 'PATCH'
-- fault: A PATCH is answered 201.
-- advice: A PATCH changes what exists. Answer 200 or 204, and 404 when there is nothing to change.
SELECT seq, 'Answered 201 Created to a PATCH.' AS summary
FROM exchanges
WHERE status = 201 AND method = 'PATCH' AND outcome = 'answered'
