-- id: HTTP_CREATED_RESOURCE_NOT_FOUND
-- title: Created, and then not found
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- skipWithout: sequences WHERE method = 'POST' AND after.status = 404
-- what: the sequence
-- fault: A POST creates an item, and the same caller's next GET or DELETE of that item gets 404. The POST names the
--   item by Location, by the member of its reply that the items go by, or by its own path. Charged to the POST.
-- exempt: A POST answered 202, and a request that the document does not declare.
-- advice: The API said that it made the resource, and then denied that it exists. Commit before answering, and read from
--   where you write. If the creation takes time, answer 202.
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown
WITH created AS (
    SELECT
        *,
        count_if(after.status < 300) OVER (PARTITION BY pairing)
            > count_if(after.status = 404 AND doubt_after IS NULL) OVER (PARTITION BY pairing) AS usually_found
    FROM sequences
    WHERE place IN ('own', 'alias') AND method = 'POST' AND status < 400 AND names_item AND after.reads
)
SELECT
    seq,
    'Answered ' || status || ' to a POST, and the next ' || after.method || ' of what it created got 404.' AS summary,
    [seq, after.seq] AS evidence,
    coalesce(
        doubt_after,
        if(usually_found AND mismatch_after <> 'callerUnknown', NULL, mismatch_after),
        if(rights_changed, 'otherWrite', NULL)
    ) AS reason
FROM created
WHERE after.status = 404 AND (after.declared OR NOT declared) AND renames IS NOT true
    AND after.caller IS NOT DISTINCT FROM caller
    -- Another POST to an item's own address may be an action, or an update of what was there.
    AND (created_key IS NOT NULL OR status = 201 OR usually_found)
