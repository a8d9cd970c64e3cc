-- id: SECURITY_HIDDEN_ACCESSIBLE_ENDPOINT
-- title: Undeclared method served
-- severity: warning
-- sets: default
-- needs: document
-- facts: usual
-- skipWithout: exchanges WHERE NOT declared AND status < 300
-- refusals: 403 404 405
-- about: path
-- fault: A method that the document does not declare for a declared path is answered 2xx.
-- exempt: HEAD and OPTIONS, which frameworks answer by themselves.
-- advice: What the document leaves out is seldom reviewed or protected. Declare the method, or refuse it with 405.
SELECT seq, 'Answered ' || status || ' to ' || method || ' ' || path_template || ', where the document declares ' || if(path_methods = 'no method', '', 'only ') || path_methods || '.' AS summary
FROM exchanges
WHERE path_template IS NOT NULL AND NOT declared AND status BETWEEN 200 AND 299 AND outcome = 'answered' AND method NOT IN ('HEAD', 'OPTIONS')
