-- id: HTTP_OTHER_STATUS_5XX
-- title: Other server error
-- severity: error
-- sets: restest default
-- switch: otherServerError
-- facts: core
-- views: messages
-- skipWithout: exchanges WHERE status >= 502
-- fault: A whole reply has a status from 502 to 599, declared or not, even with Retry-After.
-- advice: This is weaker evidence than a 500: a gateway, a proxy or an overloaded server may have answered in
--   the API's place. Send the request again by itself. If the status comes back, look at what the API depends on.
SELECT
    seq,
    'Answered ' || status || ': the server, or something in front of it, could not serve the request.' AS summary,
    message AS cause,
    generic AS per_operation
FROM messages
WHERE status BETWEEN 502 AND 599 AND outcome = 'answered'
