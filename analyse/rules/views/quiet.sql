-- For each row of neighbours, the time in which no other write that could reach the resource was in flight.
-- views: steps parents neighbours
--
-- Each write falls in some scopes, and each resource watches some. For the resource /pets/1:
--   'at' /pets      a write to a parent, such as DELETE /pets, or a POST that does not say what it made
--   'below' /pets/1 a write to a child, such as PUT /pets/1/photo
--   'beside' /pets  an action beside the items, such as POST /pets/reset
--   'named' /pets/1 a write anywhere whose path or body holds one of its names, such as POST /visits {"pet_id": 1}
WITH writes AS (
    SELECT
        seq, resource, collection, beside, mentions,
        method = 'POST' AND step = 'write' AND status >= 500 AS failed_post
    FROM exchanges
    WHERE step IN ('write', 'pending')
),
names AS (
    SELECT DISTINCT resource, collection, unnest(item_names::JSON::VARCHAR[]) AS name
    FROM (SELECT DISTINCT resource, collection, item_names FROM exchanges WHERE item_names IS NOT NULL)
),
mentioned AS (
    SELECT w.seq, item.resource
    FROM (SELECT seq, resource, collection, unnest(mentions::JSON::VARCHAR[]) AS name FROM writes) w
    -- A name that many items share tells none of them apart.
    JOIN (FROM names QUALIFY count(*) OVER (PARTITION BY name) <= 16) item USING (name)
    -- A write to /owners/2/pets/rex, or below it, is not about /owners/1/pets/rex.
    WHERE NOT (starts_with(w.collection, item.collection)
        AND list_contains(string_split(w.resource, '/'), split_part(item.resource, '/', -1)))
),
written AS MATERIALIZED (
    SELECT seq, hash('at', hash(resource)) AS scope FROM writes WHERE failed_post IS NOT true
    UNION ALL
    SELECT seq, hash('below', parent_key)
    FROM steps JOIN (FROM parents WHERE parent_key IN (SELECT resource_key FROM neighbours)) USING (resource_key)
    WHERE changes
    UNION ALL
    SELECT seq, hash('beside', hash(beside)) FROM writes WHERE beside IS NOT NULL AND failed_post IS NOT true
    UNION ALL
    SELECT seq, hash('named', hash(resource)) FROM mentioned
),
watched AS MATERIALIZED (
    FROM (
        SELECT resource_key, hash('at', parent_key) AS scope FROM parents
        UNION ALL
        SELECT resource_key, hash('beside', parent_key) FROM parents WHERE is_nearest
        UNION ALL
        SELECT resource_key, unnest([hash('below', resource_key), hash('named', resource_key)])
        FROM (SELECT DISTINCT resource_key FROM neighbours)
    ) SEMI JOIN written USING (scope)
),
-- One row for an exchange that both writes to a scope and watches it keeps it from disturbing itself.
events AS (
    SELECT scope, seq, began, max(write_ended) AS write_ended, bool_or(watches) AS watches
    FROM (
        SELECT scope, seq, began, ended AS write_ended, false AS watches
        FROM written SEMI JOIN watched USING (scope) JOIN steps USING (seq)
        UNION ALL
        SELECT scope, seq, began, NULL, true FROM neighbours JOIN watched USING (resource_key)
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
    QUALIFY watches
)
SELECT
    n.seq, n.resource_key,
    max(greatest(last_write, since)) AS quiet_since,
    min(least(next_write, until)) AS quiet_until
FROM neighbours n LEFT JOIN watched USING (resource_key) LEFT JOIN gaps USING (scope, seq)
GROUP BY ALL
