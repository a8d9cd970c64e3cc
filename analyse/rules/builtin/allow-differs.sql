-- id: SCHEMA_INVALID_ALLOW
-- title: Allow differs from the document
-- severity: warning
-- sets: default
-- needs: document
-- facts: usual
-- skipWithout: exchanges WHERE allowed_methods IS NOT NULL AND allow_agrees IS NOT true
-- what: the headers
-- blindWithout: headers
-- about: path
-- fault: A 2xx or 405 reply to OPTIONS has an Allow header whose methods are not those declared for the path, HEAD and OPTIONS aside.
-- exempt: Where several templates fit the path, the methods of the best one, or of them all, will do.
-- advice: Either the document leaves out a method, or the API offers one that it should not. Make the two lists agree.
-- reasons: headersNotRecorded
SELECT
    seq,
    'Allow lists ' || allowed_methods || ', and the document declares ' || path_methods || ' for ' || path_template || '.' AS summary,
    if(allow_agrees IS NULL, 'headersNotRecorded', NULL) AS reason
FROM exchanges
WHERE allowed_methods IS NOT NULL AND allow_agrees IS NOT true AND (status BETWEEN 200 AND 299 OR status = 405) AND outcome = 'answered'
