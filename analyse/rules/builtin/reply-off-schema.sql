-- id: SCHEMA_INVALID_RESPONSE
-- title: Reply off schema
-- severity: warning
-- sets: restest default
-- switch: replyOffSchema
-- needs: document
-- facts: core
-- skipWithout: exchanges WHERE shape <> 'valid'
-- judges: content
-- what: the shape
-- blindWithout: headers bodies
-- fault: A JSON reply, under a status and media type that the operation declares, is not one JSON value or breaks its
--   schema. Replies of 5xx are judged too, and so is each item of a declared stream.
-- exempt: format is not asserted. A writeOnly property may be absent, though required, or present. Nothing that a
--   masked credential could have caused counts.
-- advice: Clients built from the document may fail on this reply. Decide which of the two is right, and change the other.
-- reason noShapeDeclared: the document gives no schema for the reply
-- reason notJson: the reply's media type is not JSON
-- reason typeNotDeclared: the document has no schema for the reply's media type
-- reason download: the document declares the body as a file
-- reason partial: the reply is a 206 with only a range of the body
-- reason streamOfOtherType: the body is a stream, sent under another media type than the stream that is declared
-- reason cutShort: only the first part of the body was kept
-- reason notUtf8: the reply names a charset other than UTF-8
-- reason shapeUnusable: the document's schema could not be used, or the body is past a limit on nesting or work
-- reason keyHidden: a masked credential may be what breaks the body
-- reasons: headersNotRecorded bodyNotRecorded
SELECT
    seq,
    CASE shape
        WHEN 'invalid' THEN 'The body of the ' || status || ' does not fit its schema: ' || violation || '.'
        WHEN 'malformed' THEN 'The body of the ' || status || ' is not one JSON value, although its type says so.'
    END AS summary,
    if(shape = 'invalid', violation_cause, 'not JSON') AS cause,
    shape <> 'invalid' AS per_operation,
    if(shape IN ('invalid', 'malformed'), NULL, shape) AS reason
FROM exchanges
WHERE shape <> 'valid'
