-- id: SCHEMA_STATUS_HAS_406_IF_ACCEPT
-- title: 406 to an acceptable request
-- severity: warning
-- sets: default
-- needs: document
-- facts: usual
-- what: the request
-- skipWithout: exchanges WHERE status = 406
-- blindWithout: headers
-- fault: A request gets 406 although its Accept header is absent or admits a media type that the operation declares.
-- exempt: Requests that break the document, or that the tool broke on purpose.
-- advice: 406 means that no acceptable representation exists. Serve the declared media type, take it out of the
--   document, or use the status that fits the real reason, such as 400 or 422.
-- reason hidden: part of the request is masked, or is not recorded as it was sent
-- reason unusable: the document is flawed there, the body is not JSON or a form, or the request is past a limit
-- reasons: headersNotRecorded
SELECT
    seq,
    'Answered 406 to a request that accepts what the operation declares.' AS summary,
    CASE
        WHEN accepts_declared IS NULL THEN 'headersNotRecorded'
        WHEN served_validity IN ('hidden', 'unusable') THEN served_validity
    END AS reason
FROM exchanges
WHERE status = 406 AND outcome = 'answered' AND served_validity <> 'invalid' AND accepts_declared IS NOT false
    AND NOT coalesce(getvariable('use_intent') AND intent = 'refusalExpected', false)
