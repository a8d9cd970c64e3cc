-- id: SCHEMA_VALIDATION_BYPASS
-- title: Invalid data accepted
-- severity: error
-- sets: restest default
-- switch: invalidDataAccepted
-- needs: validity
-- wire: request_validity request_flaw
-- what: the request
-- fault: A request gets a 2xx although the tool broke it on purpose and expected a refusal, or although what was on
--   the wire breaks the document. The restest set goes by the first alone, and compare by the second alone.
-- exempt: Steps of a series that expect a refusal, and requests that only push at a limit.
-- advice: The API took input that its document forbids, so bad data may now be stored. Check the input and refuse
--   it with 400 or 422, or loosen the document if the input is fine.
SELECT
    seq,
    'Answered ' || status || ' to a request that was broken on purpose: '
        || rtrim(coalesce(mutation ->> 'description', (mutation ->> 'operator') || coalesce(' at ' || (mutation ->> 'path'), ''), 'the tool does not say how'), '.')
        || '.' AS summary
FROM exchanges
WHERE status BETWEEN 200 AND 299 AND outcome = 'answered'
    AND getvariable('use_intent') AND intent = 'refusalExpected' AND mutation IS NOT NULL
