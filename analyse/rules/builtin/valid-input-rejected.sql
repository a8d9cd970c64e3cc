-- id: SCHEMA_VALID_INPUT_REJECTED
-- title: Valid request refused
-- severity: warning
-- needs: document
-- facts: deep
-- what: the request
-- blindWithout: headers bodies
-- fault: A request that obeys the document in every part, formats included, gets 400 or 422. OpenAPI cannot express
--   every constraint, and a refusal may depend on what the API holds, so this is not a default check.
-- exempt: Requests that an API could refuse with reason: an undeclared parameter, a readOnly member, a format that cannot be
--   checked, missing credentials. Requests that the tool broke on purpose, and those to the document's own token URL.
-- advice: The API has a rule that its document does not state. Add it to the schema (required, enum, pattern, a
--   length), or answer 409 if the refusal depends on what is stored.
-- reason hidden: part of the request is masked, or is not recorded as it was sent
-- reason unusable: the document is flawed there, the body is not JSON or a form, or the request is past a limit
SELECT
    seq,
    'Answered ' || status || ' to a request that obeys the document.' AS summary,
    nullif(request_validity, 'valid') AS reason
FROM exchanges JOIN operations USING (run, operation)
WHERE status IN (400, 422) AND outcome = 'answered' AND request_validity IN ('valid', 'hidden', 'unusable')
    AND NOT asks_for_token AND NOT (secured AND caller IS NOT DISTINCT FROM 'anonymous')
    AND NOT coalesce(getvariable('use_intent') AND intent = 'refusalExpected', false)
