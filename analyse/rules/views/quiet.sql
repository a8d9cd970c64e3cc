-- For each row of neighbours, the time in which no other write to the resource, a parent or a child was in flight.
-- views: steps parents neighbours
--
-- A scope is a path ('at'), or all the paths below one ('below'). A write to /pets/1 falls in the scopes at /pets/1,
-- below /pets and below /. The resource /pets/1 is disturbed by the scopes at /, at /pets and below /pets/1.
WITH written AS (SELECT DISTINCT resource_key FROM steps WHERE changes),
scopes_written AS MATERIALIZED (
    SELECT resource_key, hash('at', resource_key) AS scope FROM written
    UNION ALL
    SELECT resource_key, hash('below', parent_key) FROM written JOIN parents USING (resource_key)
),
scopes_watched AS MATERIALIZED (
    FROM (
        SELECT resource_key, hash('at', parent_key) AS scope FROM parents
        UNION ALL
        SELECT DISTINCT resource_key, hash('below', resource_key) FROM neighbours
    ) SEMI JOIN scopes_written USING (scope)
),
-- One row for an exchange that both writes to a scope and watches it keeps it from disturbing itself.
events AS (
    SELECT scope, seq, began, max(write_ended) AS write_ended, any_value(watcher) AS watcher
    FROM (
        SELECT scope, seq, began, ended AS write_ended, NULL AS watcher
        FROM steps JOIN scopes_written USING (resource_key)
        WHERE changes AND scope IN (SELECT scope FROM scopes_watched)
        UNION ALL
        SELECT scope, seq, began, NULL, true FROM neighbours JOIN scopes_watched USING (resource_key)
    )
    GROUP BY ALL
),
gaps AS (
    SELECT
        scope, seq,
        max(write_ended) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS since,
        lead(if(write_ended IS NULL, NULL, began) IGNORE NULLS) OVER in_order AS until
    FROM events
    WINDOW in_order AS (PARTITION BY scope ORDER BY began, seq)
    QUALIFY watcher
)
SELECT
    n.seq, n.resource_key,
    max(greatest(last_write, since)) AS quiet_since,
    min(least(next_write, until)) AS quiet_until
FROM neighbours n LEFT JOIN scopes_watched USING (resource_key) LEFT JOIN gaps USING (scope, seq)
GROUP BY ALL
