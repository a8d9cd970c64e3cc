-- id: SECURITY_EXISTENCE_LEAKAGE
-- title: Existence of a protected resource leaked
-- severity: warning
-- needs: document callers
-- facts: usual
-- what: the caller
-- skipWithout: exchanges WHERE status = 403
-- refusals: 403 404
-- fault: One caller's GETs on one template get both 403 and 404, which tells them what exists. Charged to the 404.
-- exempt: A 403 for something that is not shown to exist, and a caller who read a parent: an owner may learn what their
--   own resource lacks. Where the document has a GET on a parent that ends in a parameter, the caller must have got 403
--   or 404 on the topmost such parent.
-- advice: A caller who may not read a resource can still find out whether it exists. Answer both cases with the same status.
-- reason parentNotRead: the caller never read the parent, so they may own it
WITH forbidden AS (
    SELECT caller, operation, min(seq) AS proof
    FROM exchanges
    WHERE path IN (SELECT path FROM exchanges WHERE status BETWEEN 200 AND 299 AND method <> 'OPTIONS')
        AND status = 403 AND method = 'GET' AND outcome = 'answered' AND declared
        AND contains(template, '{') AND caller <> 'somebody'
    GROUP BY ALL
),
missing AS (
    SELECT seq, caller, path, owner_path, proof
    FROM exchanges JOIN forbidden USING (caller, operation)
    WHERE status = 404 AND outcome = 'answered'
),
parents AS (
    SELECT caller, path AS owner_path, bool_or(status BETWEEN 200 AND 299) AS owned, min(seq) FILTER (status IN (403, 404)) AS refusal
    FROM exchanges
    WHERE method = 'GET' AND path IN (SELECT owner_path FROM missing)
    GROUP BY ALL
),
-- Whoever may read a nearer parent may learn what it lacks, too.
readers AS (
    SELECT seq
    FROM (SELECT seq, caller, string_split(path, '/') AS segments, unnest(range(1, len(segments))) AS depth FROM missing) m
    SEMI JOIN (
        SELECT caller, rtrim(path, '/') AS path FROM exchanges
        WHERE method = 'GET' AND status BETWEEN 200 AND 299 AND names_item
    ) read ON read.caller = m.caller AND read.path = array_to_string(segments[:depth], '/')
)
SELECT
    seq,
    'Answered 404 here and 403 elsewhere on the same template to one caller, who can so tell what exists.' AS summary,
    list_sort(list_distinct([proof, refusal, seq])) AS evidence,
    if(owner_path IS NOT NULL AND refusal IS NULL, 'parentNotRead', NULL) AS reason
FROM missing ANTI JOIN readers USING (seq) LEFT JOIN parents USING (caller, owner_path)
WHERE owned IS NOT true
