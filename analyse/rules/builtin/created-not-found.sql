-- id: HTTP_CREATED_RESOURCE_NOT_FOUND
-- title: Created, and then not found
-- severity: error
-- sets: default
-- needs: clock
-- what: the sequence
-- fault: A POST gets a 2xx, 302 or 303 that names a resource below its path, by Location or by an id in its body, and the
--   same caller's next GET or DELETE of that resource gets 404. Charged to the POST.
-- exempt: A POST answered 202, and a request that the document does not declare.
-- advice: The API said that it made the resource, and then denied that it exists. Commit before answering, and read from
--   where you write. If the creation takes time, answer 202.
SELECT
    seq,
    'Answered ' || status || ' to a POST, and the next ' || after.method || ' of what it created got 404.' AS summary,
    [seq, after.seq] AS evidence,
    doubt_after AS reason
FROM sequences
WHERE created_key = address_key AND after.reads AND after.status = 404 AND after.caller IS NOT DISTINCT FROM caller
    AND (after.declared OR NOT declared)
