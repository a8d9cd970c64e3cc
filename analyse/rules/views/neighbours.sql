-- The ordered view. Each write stands among the steps of a resource that it bears on, with the step before it and the
-- step after it. No other write to that resource, a parent or a child was in flight between quiet_since and quiet_until.
WITH missed AS (SELECT DISTINCT address_key, resource_key, parent_keys FROM steps WHERE reads AND status >= 400),
pointers AS (
    SELECT seq, status, began, ended, resource_key AS own_key, unnest(list_distinct([location_key, created_key])) AS address_key
    FROM steps
    WHERE changes AND status < 400 AND coalesce(location_key, created_key) IS NOT NULL
),
repeated AS (
    SELECT seq, status, began, ended, unnest(string_split(parent_keys, ',')::BIGINT[]) AS resource_key
    FROM steps SEMI JOIN (
        SELECT address_key, body_key FROM steps WHERE body_key IS NOT NULL GROUP BY ALL HAVING count(*) > 1
    ) USING (address_key, body_key)
),
placed AS (
    SELECT seq, resource_key, address_key, parent_keys, 'own' AS place, changes, reads, status, began, ended FROM steps
    UNION ALL
    -- A write also bears on what its reply points to, which matters only if that was ever missed,
    SELECT seq, resource_key, min(address_key), any_value(parent_keys), 'target', true, false, status, began, ended
    FROM pointers JOIN missed USING (address_key)
    WHERE resource_key <> own_key
    GROUP BY seq, resource_key, status, began, ended
    UNION ALL
    -- and a repeated PUT on the parents that were read.
    SELECT seq, resource_key, NULL, parent_keys, 'parent', true, false, status, began, ended
    FROM repeated JOIN (SELECT DISTINCT resource_key, parent_keys FROM steps WHERE reads AND status < 300) USING (resource_key)
),
ordered AS (
    SELECT
        seq, resource_key, address_key, parent_keys, place, changes, reads, status, began, ended,
        -- The status rides below the seq, so that dull neighbours are dropped before anything is joined.
        lag(CASE WHEN changes OR reads THEN seq * 1000 + coalesce(status, 0) END IGNORE NULLS) OVER in_order AS earlier,
        lead(CASE WHEN changes OR reads THEN seq * 1000 + coalesce(status, 0) END IGNORE NULLS) OVER in_order AS later,
        max(CASE WHEN changes THEN ended END) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS quiet_since,
        lead(CASE WHEN changes THEN began END IGNORE NULLS) OVER in_order AS quiet_until
    FROM placed
    WINDOW in_order AS (PARTITION BY resource_key ORDER BY began, seq)
),
subjects AS MATERIALIZED (
    FROM ordered
    WHERE changes AND status IS NOT NULL AND coalesce(earlier, later) IS NOT NULL
        OR status BETWEEN 400 AND 499 AND NOT reads AND later % 1000 BETWEEN 200 AND 299 AND earlier IS NOT NULL
),
-- A write is filed under its own key, and under the negative of each parent's. So a subject looks up its parents'
-- keys for the writes above it, and the negative of its own for those below.
filed AS MATERIALIZED (
    SELECT seq, began, ended, unnest(list_append([-k FOR k IN string_split(parent_keys, ',')::BIGINT[]], resource_key)) AS file
    FROM steps
    WHERE changes
),
watched AS MATERIALIZED (
    FROM (SELECT seq, resource_key, began, unnest(list_append(string_split(parent_keys, ',')::BIGINT[], -resource_key)) AS file FROM subjects)
    SEMI JOIN (SELECT DISTINCT file FROM filed) USING (file)
),
kin AS (
    SELECT
        file, seq,
        max(ended) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS kin_since,
        lead(CASE WHEN ended IS NOT NULL THEN began END IGNORE NULLS) OVER in_order AS kin_until
    FROM (
        -- One row for each exchange in a file keeps a write from spoiling its own sequence.
        SELECT file, seq, began, max(ended) AS ended
        FROM (
            SELECT file, seq, began, ended FROM filed SEMI JOIN (SELECT DISTINCT file FROM watched) USING (file)
            UNION ALL SELECT file, seq, began, NULL FROM watched
        )
        GROUP BY ALL
    )
    WINDOW in_order AS (PARTITION BY file ORDER BY began, seq)
)
SELECT
    seq, resource_key, address_key, place, began, ended, earlier // 1000 AS before_seq, later // 1000 AS after_seq,
    quiet_until AS next_write, greatest(quiet_since, kin_since) AS quiet_since, least(subjects.quiet_until, kin_until) AS quiet_until
FROM subjects LEFT JOIN (
    SELECT seq, resource_key, max(kin_since) AS kin_since, min(kin_until) AS kin_until FROM watched JOIN kin USING (file, seq) GROUP BY ALL
) USING (seq, resource_key)
