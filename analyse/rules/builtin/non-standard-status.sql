-- id: HTTP_STATUS_NO_NON_STANDARD_CODES
-- title: Non-standard status
-- severity: warning
-- sets: default
-- facts: core
-- skipWithout: exchanges WHERE status NOT BETWEEN 100 AND 599
-- fault: The status is outside 100 to 599.
-- advice: HTTP has no such status, so clients and proxies each treat it in their own way. Use a standard one, and put the detail in the body.
SELECT seq, 'Answered ' || status || ', which is not an HTTP status.' AS summary
FROM exchanges
WHERE (status < 100 OR status > 599) AND outcome = 'answered'
