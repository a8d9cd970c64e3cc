-- id: HTTP_STATUS_NO_201_IF_GET
-- title: 201 to GET
-- severity: warning
-- sets: default
-- facts: core
-- skipWithout: exchanges WHERE status = 201 AND method = 'GET'
-- fault: A GET is answered 201.
-- advice: A GET must not create anything. Answer 200, and move the creation, if there is one, to POST or PUT.
SELECT seq, 'Answered 201 Created to a GET.' AS summary
FROM exchanges
WHERE status = 201 AND method = 'GET' AND outcome = 'answered'
