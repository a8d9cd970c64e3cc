-- Each write, among the steps of a resource that it bears on, with the step before it and the step after it.
-- A refused write has neighbours, but is nobody's neighbour, since it should have changed nothing.
-- views: steps parents
WITH pointers AS (
    SELECT seq, began, ended, resource_key AS own_key, unnest([location_key, created_key]) AS address_key
    FROM steps
    WHERE changes AND status < 400
),
-- A write bears on what its reply points to, if anybody then failed to read that.
targets AS MATERIALIZED (
    SELECT seq, resource_key, min(address_key) AS address_key, began, ended
    FROM pointers
    JOIN (SELECT DISTINCT address_key, resource_key FROM steps WHERE reads AND status >= 400) USING (address_key)
    WHERE resource_key <> own_key
    GROUP BY ALL
),
-- A PUT that was sent twice bears on those of its parents that were read, since it may add to them.
repeated_puts AS (
    FROM steps WHERE body_key IS NOT NULL QUALIFY count(*) OVER (PARTITION BY address_key, body_key) > 1
),
read_parents AS (
    FROM (
        SELECT seq, parent_key AS resource_key, began, ended
        FROM repeated_puts JOIN parents USING (resource_key)
        WHERE parent_key IN (SELECT resource_key FROM steps WHERE reads AND status < 300)
    ) ANTI JOIN targets USING (seq, resource_key)
),
placed AS (
    SELECT seq, resource_key, 'own' AS place, address_key, began, ended, reads, changes FROM steps
    UNION ALL
    SELECT seq, resource_key, 'target', address_key, began, ended, false, true FROM targets
    UNION ALL
    SELECT seq, resource_key, 'parent', NULL, began, ended, false, true FROM read_parents
)
SELECT
    seq, resource_key, place, address_key, changes, began, ended,
    lag(if(reads OR changes, seq, NULL) IGNORE NULLS) OVER in_order AS before_seq,
    lead(if(reads OR changes, seq, NULL) IGNORE NULLS) OVER in_order AS after_seq,
    -- A slow write may outlast those that began after it, so the latest end need not be the last write's.
    max(if(changes, ended, NULL)) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS last_write,
    lead(if(changes, began, NULL) IGNORE NULLS) OVER in_order AS next_write
FROM placed
WINDOW in_order AS (PARTITION BY resource_key ORDER BY began, seq)
QUALIFY NOT reads AND coalesce(before_seq, after_seq) IS NOT NULL
