-- id: HTTP_STATUS_NO_201_IF_DELETE
-- title: 201 to DELETE
-- severity: warning
-- sets: default
-- facts: core
-- skipWithout: exchanges WHERE status = 201 AND method = 'DELETE'
-- fault: A DELETE is answered 201.
-- advice: A DELETE creates nothing. Answer 200, 202 or 204.
SELECT seq, 'Answered 201 Created to a DELETE.' AS summary
FROM exchanges
WHERE status = 201 AND method = 'DELETE' AND outcome = 'answered'
