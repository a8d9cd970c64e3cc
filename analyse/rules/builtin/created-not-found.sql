-- id: HTTP_CREATED_RESOURCE_NOT_FOUND
-- title: Created, and then not found
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- what: the sequence
-- fault: A POST gets a 2xx, 302 or 303 that names a resource below its path, by Location or by an id in its body, and the
--   same caller's next GET or DELETE of that resource gets 404. Charged to the POST.
-- exempt: A POST answered 202, and a request that the document does not declare.
-- advice: The API said that it made the resource, and then denied that it exists. Commit before answering, and read from
--   where you write. If the creation takes time, answer 202.
-- reasons: overlapped otherWrite addressDiffers tooFarApart mayBeRedirected
WITH missing AS MATERIALIZED (
    FROM sequences
    WHERE created_key = address_key AND after.reads AND after.status = 404 AND after.caller IS NOT DISTINCT FROM caller
        AND (after.declared OR NOT declared)
),
named AS NOT MATERIALIZED (SELECT seq, method, step, split_part(rtrim(path, '/'), '/', -1) AS name FROM exchanges),
sought AS MATERIALIZED (SELECT seq, name FROM named WHERE seq IN (SELECT after.seq FROM missing WHERE doubt_after IS NULL)),
-- The resource may have a second path, as /owners/7/pets/1 is for /pets/1.
deleted AS (
    SELECT sought.seq AS sought_at, deletes.seq AS deleted_at
    FROM sought ASOF JOIN (FROM named SEMI JOIN sought USING (name) WHERE method = 'DELETE' AND step IN ('write', 'pending')) deletes
        ON sought.name = deletes.name AND sought.seq > deletes.seq
)
SELECT
    seq,
    'Answered ' || status || ' to a POST, and the next ' || after.method || ' of what it created got 404.' AS summary,
    [seq, after.seq] AS evidence,
    coalesce(doubt_after, CASE WHEN deleted_at > seq THEN 'otherWrite' END) AS reason
FROM missing LEFT JOIN deleted ON sought_at = after.seq
