-- id: SCHEMA_STATUS_NO_501_IF_IMPLEMENTED
-- title: Not implemented
-- severity: warning
-- sets: restest default
-- switch: notImplemented
-- needs: operations
-- facts: core
-- skipWithout: exchanges WHERE status = 501
-- fault: A declared operation answers 501, even if it lists 501.
-- advice: The document offers an operation that the API does not have. Build it, or take it out of the document.
SELECT seq, 'Answered 501, although the document offers this operation.' AS summary
FROM exchanges
WHERE status = 501 AND outcome = 'answered' AND declared
