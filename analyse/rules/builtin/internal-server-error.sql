-- id: HTTP_STATUS_500
-- title: Internal server error
-- severity: error
-- sets: restest default
-- switch: internalServerError
-- facts: core
-- views: messages
-- skipWithout: exchanges WHERE status = 500
-- fault: A whole reply has status 500, whether or not the document declares it.
-- exempt: A 500 that broke off. It still counts among the operations that answered 500.
-- advice: The API met a case that it does not handle. Send the request again and read the server's log. If the
--   request is at fault, refuse it with a 4xx that says why.
SELECT
    seq,
    'Answered 500: the server failed while handling the request.' AS summary,
    message AS cause,
    generic AS per_operation
FROM messages
WHERE status = 500 AND outcome = 'answered'
