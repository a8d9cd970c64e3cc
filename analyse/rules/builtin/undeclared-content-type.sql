-- id: RESTEST_UNDECLARED_CONTENT_TYPE
-- title: Undeclared content type
-- severity: warning
-- sets: restest default
-- switch: undeclaredContentType
-- needs: document
-- facts: core
-- skipWithout: exchanges WHERE type_fit <> 'fits'
-- blindWithout: headers bodies
-- judges: content
-- what: the content type
-- fault: A reply with a body and a declared status from 100 to 499 has no Content-Type, or one that its response does not list.
-- exempt: A response that lists */*, and a request whose body went under a media type that the operation does not take.
-- advice: Clients choose a parser by the declared type, so this body may not be read at all. Declare the type, or send
--   one that is declared. Other tools count this under F200.
-- reason notHttp: a header of the request broke HTTP, so the web server may have refused it before the API saw it; the
--   set restest reports it all the same
-- reason readInPart: one of the operation's responses could not be read
-- reason noContentTypeDeclared: the document lists no media type for the status
-- reasons: headersNotRecorded bodyNotRecorded
SELECT
    seq,
    'Answered ' || status || coalesce(' as "' || left(shown, 100) || if(length(shown) > 100, '…"', '"'), ' with no Content-Type')
        || '; the document declares only ' || declared_types || '.' AS summary,
    status || coalesce(' as ' || lower(trim(split_part(shown, ';', 1))), ' with no Content-Type') AS cause,
    CASE
        WHEN request_broke_http AND getvariable('use_wire') THEN 'notHttp'
        WHEN response_has_body IS NULL THEN 'bodyNotRecorded'
        WHEN responses_in_part THEN 'readInPart'
        WHEN type_fit = 'noneListed' THEN 'noContentTypeDeclared'
        WHEN type_fit = 'unknown' OR request_type_accepted IS NULL THEN 'headersNotRecorded'
    END AS reason
-- As in RESTest's sentence, a character that would act on its reader is shown as a question mark.
FROM exchanges, LATERAL (SELECT regexp_replace(content_type, '[\p{Cc}\p{Cf}]', '?', 'g') AS shown)
WHERE type_fit <> 'fits' AND status BETWEEN 100 AND 499 AND outcome = 'answered'
    AND response_has_body IS NOT false AND request_type_accepted IS NOT false
