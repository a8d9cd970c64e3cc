-- id: REJUDGE_INVALID_HEADER
-- title: Declared header missing or off schema
-- severity: warning
-- sets: default
-- needs: document
-- facts: usual
-- skipWithout: exchanges WHERE header_fit IN ('invalid', 'hidden', 'unusable')
-- judges: content
-- what: the headers
-- blindWithout: headers
-- fault: A reply below 500 lacks a header that its response requires, or has a declared one that breaks its schema.
-- exempt: format is not asserted. The values of Set-Cookie, and Content-Type, which the media types declare.
-- advice: Clients built from the document may rely on this header. Decide which of the two is right, and change the other.
-- reason headerHidden: the header is masked, or the recording may have dropped it
-- reason headerUnusable: the document's schema for the header could not be used
SELECT
    seq,
    'The ' || status || ' ' || header_flaw || '.' AS summary,
    header_flaw AS cause,
    CASE header_fit WHEN 'hidden' THEN 'headerHidden' WHEN 'unusable' THEN 'headerUnusable' END AS reason
FROM exchanges
WHERE header_fit IN ('invalid', 'hidden', 'unusable') AND status < 500
