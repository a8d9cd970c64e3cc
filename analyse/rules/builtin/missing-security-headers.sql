-- id: SECURITY_MISSING_HEADERS
-- title: Missing security headers
-- severity: warning
-- since: 0.10.0
-- facts: deep
-- what: the headers
-- blindWithout: headers
-- fault: A 2xx with a body lacks X-Content-Type-Options: nosniff or, over HTTPS, Strict-Transport-Security; or a page of HTML
--   lacks Content-Security-Policy.
-- advice: These headers limit what a browser can be tricked into. A gateway often adds them in production, so check there first.
-- reasons: headersNotRecorded
SELECT
    seq,
    'The reply lacks ' || missing_hardening || '.' AS summary,
    if(missing_hardening = 'unknown', 'headersNotRecorded', NULL) AS reason
FROM exchanges
WHERE missing_hardening IS NOT NULL AND status BETWEEN 200 AND 299 AND outcome = 'answered' AND response_has_body
