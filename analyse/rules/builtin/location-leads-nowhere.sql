-- id: HTTP_INVALID_LOCATION
-- title: Location leads nowhere
-- severity: warning
-- sets: default
-- facts: usual
-- views: sequences
-- skipWithout: exchanges WHERE location_key IS NOT NULL OR NOT location_declared
-- what: the sequence
-- blindWithout: headers
-- fault: A write gets a 2xx with a Location, and the same caller's next GET of that address gets 404, 405, 500 or 501. Or
--   the Location of a 2xx fits no declared path, with or without the base path. Charged to the reply with the Location.
-- exempt: Redirects, other hosts, an address that anybody was served from, and a GET where the document declares only other
--   methods.
-- advice: Clients follow Location to reach what they made. Build it from the route that serves the resource, with the base
--   path, and declare that route in the document.
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown
WITH served AS (
    SELECT address_key AS location_key FROM exchanges WHERE status BETWEEN 200 AND 299 AND address_key IS NOT NULL
)
SELECT
    seq,
    'Answered ' || status || ' with a Location, and a ' || after.method || ' of that address got ' || after.status || '.' AS summary,
    [seq, after.seq] AS evidence,
    coalesce(doubt_after, if(caller = 'somebody', 'callerUnknown', NULL), if(rights_changed, 'otherWrite', NULL)) AS reason
FROM sequences
WHERE location_key = after.address_key AND method <> 'DELETE' AND after.reads AND after.status IN (404, 405, 500, 501)
    AND after.caller IS NOT DISTINCT FROM caller AND after.path_template IS NULL
    -- An item that is missing from its own address is one fault, which another rule reports if it is switched on.
    AND NOT (place = 'own' AND after.status = 404 AND method IN ('POST', 'PUT') AND list_contains(
        getvariable('chosen'), if(method = 'PUT', 'HTTP_PARTIAL_UPDATE_PUT', 'HTTP_CREATED_RESOURCE_NOT_FOUND')
    ))
UNION ALL
SELECT seq, 'Answered ' || status || ' with a Location that fits no path of the document.', [seq], NULL
FROM exchanges ANTI JOIN served USING (location_key)
WHERE NOT location_declared AND outcome = 'answered'
