-- id: SCHEMA_STATUS_NO_401_IF_NO_AUTH
-- title: 401 with no security scheme
-- severity: warning
-- sets: default
-- needs: document
-- facts: core
-- skipWithout: exchanges WHERE status = 401
-- fault: A declared operation answers 401, and the document defines no security scheme at all.
-- advice: The API wants credentials, and the document does not say which. Define the scheme, and list it on the operation.
SELECT seq, 'Answered 401, although the document defines no security scheme.' AS summary
FROM exchanges JOIN runs USING (run)
WHERE status = 401 AND outcome = 'answered' AND declared AND NOT declares_security
