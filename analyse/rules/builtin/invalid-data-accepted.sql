-- id: SCHEMA_VALIDATION_BYPASS
-- title: Invalid data accepted
-- severity: error
-- sets: restest default
-- switch: invalidDataAccepted
-- needs: validity
-- facts: core
-- blindWithout: headers bodies
-- wire: served_validity served_flaw served_cause
-- what: the request
-- refusals: 400 413 415 422
-- fault: A request gets a 2xx although the tool broke it on purpose and expected a refusal, or although what was on
--   the wire breaks the document. The restest set goes by the first alone, and compare by the second alone.
-- exempt: Steps of a series that expect a refusal, and requests that only push at a limit. On the wire, whatever a
--   server could reasonably read as valid: undeclared parameters, 007 for a number, True for a boolean, a blank optional
--   field or header, a repeated one with one valid value, a readOnly member, a body in a media type that the operation
--   does not list. A value that can be coerced without loss: "2" for 2 and, unless the reply shows it kept as it came,
--   2 for "2" or 1 for true.
-- advice: The API took input that its document forbids, so bad data may now be stored. Check the input and refuse
--   it with 400 or 422, or loosen the document if the input is fine.
-- reason hidden: part of the request is masked, or is not recorded as it was sent
-- reason unusable: the document is flawed there, the body is not JSON or a form, or the request is past a limit
WITH accepted AS (
    SELECT
        seq, status, mutation, served_flaw, served_cause,
        coalesce(getvariable('use_intent') AND intent = 'refusalExpected' AND mutation IS NOT NULL, false) AS on_purpose,
        if(getvariable('use_wire'), served_validity, NULL) AS validity
    FROM exchanges
    WHERE status BETWEEN 200 AND 299 AND outcome = 'answered'
)
SELECT
    seq,
    'Answered ' || status || ' to a request that ' || if(
        on_purpose,
        'was broken on purpose: '
            || rtrim(coalesce(mutation ->> 'description', (mutation ->> 'operator') || coalesce(' at ' || (mutation ->> 'path'), ''), 'the tool does not say how'), '.'),
        served_flaw
    ) || '.' AS summary,
    -- What the wire shows is the same whichever tool sent it, so the tool's own account comes second.
    if(
        validity = 'invalid',
        served_cause,
        concat_ws(': ', regexp_replace(mutation ->> 'path', '\[\d+\]', '[]', 'g'), mutation ->> 'operator')
    ) AS cause,
    validity IS DISTINCT FROM 'invalid' OR served_cause IN ('body: required', 'body: not JSON') AS per_operation,
    if(on_purpose OR validity = 'invalid', NULL, validity) AS reason
FROM accepted
WHERE on_purpose OR validity IN ('invalid', 'hidden', 'unusable')
