-- id: SECURITY_ANONYMOUS_MODIFICATIONS
-- title: Anonymous modification
-- severity: error
-- sets: default
-- needs: document credentials
-- facts: usual
-- skipWithout: exchanges WHERE status < 300 AND coalesce(caller, 'anonymous') = 'anonymous'
-- what: the caller
-- refusals: 401 403
-- fault: A PUT, PATCH or DELETE with no credentials gets a 2xx.
-- exempt: An API that defines no security scheme, an operation that says credentials are optional, and a PUT that creates.
-- advice: Anybody can change or delete this data. Demand credentials or, if that is meant, say so with security: [] on the operation.
-- reasons: callerUnknown
SELECT
    seq,
    'Answered ' || status || ' to a ' || x.method || ' with no credentials.' AS summary,
    if(caller IS NULL, 'callerUnknown', NULL) AS reason
FROM exchanges x JOIN operations USING (run, operation) JOIN runs USING (run)
WHERE x.method IN ('PUT', 'PATCH', 'DELETE') AND status BETWEEN 200 AND 299 AND NOT (x.method = 'PUT' AND status = 201)
    AND outcome = 'answered' AND coalesce(caller, 'anonymous') = 'anonymous' AND declares_security AND NOT public
