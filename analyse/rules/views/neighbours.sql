-- Each write, among the steps of a resource that it bears on, with the step before it and the step after it.
-- place says how it bears on the resource: 'own', an 'alias' of that, the 'target' of its Location, or a 'parent'.
-- A refused write is listed if a step precedes it and a read follows. It is nobody's neighbour, since it should have
-- changed nothing.
-- views: steps parents aliases
WITH targets AS (
    -- A write bears on what its Location points to, if anybody then failed to read that.
    SELECT DISTINCT w.seq, failed.resource_key, failed.address_key, w.caller_key, w.began, w.ended
    FROM steps w
    JOIN (SELECT seq, location_key FROM exchanges WHERE location_key IS NOT NULL) USING (seq)
    JOIN (SELECT DISTINCT address_key, resource_key FROM steps WHERE reads AND status >= 400) failed
        ON failed.address_key = location_key AND failed.resource_key <> w.resource_key
    ANTI JOIN aliases a ON a.resource_key = w.resource_key AND a.alias_key = failed.resource_key
    WHERE w.changes
),
repeated_puts AS (
    SELECT seq FROM exchanges WHERE body_key IS NOT NULL QUALIFY count(*) OVER (PARTITION BY address_key, body_key) > 1
),
read_parents AS (
    -- A PUT that was sent twice bears on those of its parents that were read, since it may add to them.
    SELECT seq, parent_key AS resource_key, caller_key, began, ended
    FROM steps SEMI JOIN repeated_puts USING (seq) JOIN parents USING (resource_key)
    WHERE parent_key IN (SELECT resource_key FROM steps WHERE reads AND status < 300)
),
placed AS (
    SELECT 'own' AS place, seq, resource_key, address_key, caller_key, began, ended, reads, changes FROM steps
    UNION ALL
    SELECT 'alias', seq, alias_key, address_key, caller_key, began, ended, false, changes
    FROM steps JOIN aliases USING (resource_key)
    WHERE NOT reads
    UNION ALL
    SELECT 'target', seq, resource_key, address_key, caller_key, began, ended, false, true FROM targets
    UNION ALL
    SELECT 'parent', seq, resource_key, NULL, caller_key, began, ended, false, true
    FROM read_parents ANTI JOIN targets USING (seq, resource_key)
),
-- A read of /pets/1.json, or by an onlooker, must not hide the writer's own read of /pets/1 after it.
writers AS (SELECT DISTINCT address_key, caller_key, true AS by_writer FROM steps WHERE changes AND status < 400),
ordered AS (
    SELECT
        place, seq, resource_key, address_key, reads, changes, began, ended,
        lag(if(changes OR reads, seq, NULL) IGNORE NULLS) OVER in_order AS any_before,
        lead(if(changes, seq, NULL) IGNORE NULLS) OVER in_order AS write_after,
        lead(if(changes OR reads AND by_writer, seq, NULL) IGNORE NULLS) OVER in_order AS writers_after,
        lead(if(changes OR reads, seq, NULL) IGNORE NULLS) OVER in_order AS any_after,
        -- A slow write may outlast those that began after it, so the latest end need not be the last write's.
        max(if(changes, ended, NULL)) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS last_write,
        lead(if(changes, began, NULL) IGNORE NULLS) OVER in_order AS next_write
    FROM placed LEFT JOIN writers USING (address_key, caller_key)
    WINDOW in_order AS (PARTITION BY resource_key ORDER BY began, seq)
),
followed AS (
    -- The next step gives way to a writer's read, if there is one before the next write.
    SELECT *, coalesce(nullif(writers_after, write_after), any_after) AS after_seq
    FROM ordered
    WHERE changes AND coalesce(any_before, any_after) IS NOT NULL
        OR NOT changes AND NOT reads AND any_before IS NOT NULL AND any_after IS DISTINCT FROM write_after
),
rereads AS (
    SELECT seq AS after_seq, lag(seq) OVER of_reader AS first_seq, lag(began) OVER of_reader AS first_began
    FROM steps
    WHERE is_get
    WINDOW of_reader AS (PARTITION BY address_key, caller_key ORDER BY began, seq)
)
SELECT
    place, seq, resource_key, address_key, changes, began, ended, last_write, next_write,
    -- The step before gives way to the same read as the one after, if no write has come since that.
    if(first_began BETWEEN coalesce(last_write, first_began) AND began, first_seq, any_before) AS before_seq,
    after_seq
FROM followed LEFT JOIN rereads USING (after_seq)
