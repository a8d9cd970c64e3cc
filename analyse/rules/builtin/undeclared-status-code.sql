-- id: RESTEST_UNDECLARED_STATUS_CODE
-- title: Undeclared status code
-- severity: warning
-- sets: restest default
-- switch: undeclaredStatusCode
-- needs: document
-- facts: core
-- skipWithout: exchanges WHERE NOT status_declared
-- what: the status code
-- fault: A status from 100 to 499 is declared neither by its code, nor by its range, nor by default.
-- exempt: A request whose body went under a media type that the operation does not take.
-- advice: Clients cannot prepare for a status that the document leaves out. Declare it, or answer with one that is
--   declared. Other tools count this under F200.
-- reason readInPart: one of the operation's responses could not be read
-- reason noReplyDeclared: the operation declares no response at all
-- reasons: headersNotRecorded
SELECT
    seq,
    'Answered ' || status || '; the document declares only ' || declared_statuses || '.' AS summary,
    status AS cause,
    CASE
        WHEN responses_in_part THEN 'readInPart'
        WHEN declared_statuses IS NULL THEN 'noReplyDeclared'
        WHEN request_type_accepted IS NULL THEN 'headersNotRecorded'
    END AS reason
FROM exchanges
WHERE NOT status_declared AND status BETWEEN 100 AND 499 AND outcome = 'answered' AND request_type_accepted IS NOT false
