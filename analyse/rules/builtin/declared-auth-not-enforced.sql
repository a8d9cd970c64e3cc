-- id: SECURITY_DECLARED_AUTH_NOT_ENFORCED
-- title: Declared authentication not enforced
-- severity: error
-- sets: default
-- needs: document credentials
-- facts: usual
-- skipWithout: exchanges WHERE status < 300 AND coalesce(caller, 'anonymous') = 'anonymous'
-- what: the caller
-- refusals: 401 403
-- fault: An operation demands credentials, and a request with none gets a 2xx. A recording cannot show that credentials
--   were wrong, so only missing ones count.
-- exempt: Optional security, a client certificate, which no recording shows, and anonymous modifications, which have their own kind.
-- advice: Anybody can do what the document says is protected. Demand the credentials or, if the operation is meant to be
--   open, add an empty alternative to its security.
-- reasons: callerUnknown
SELECT
    seq,
    'Answered ' || status || ' to a request with no credentials, although the operation demands them.' AS summary,
    if(caller IS NULL, 'callerUnknown', NULL) AS reason
FROM exchanges x JOIN operations USING (run, operation)
WHERE secured AND status BETWEEN 200 AND 299 AND outcome = 'answered' AND coalesce(caller, 'anonymous') = 'anonymous'
    AND (x.method NOT IN ('PUT', 'PATCH', 'DELETE') OR x.method = 'PUT' AND status = 201)
