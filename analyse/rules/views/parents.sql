-- A row for each resource and each path above it: /pets/1 has /pets, which is the nearest, and the root.
WITH resources AS (
    SELECT resource, string_split(resource, '/') AS segments
    FROM (SELECT DISTINCT resource FROM exchanges WHERE resource <> '/')
)
SELECT
    hash(resource) AS resource_key,
    hash(if(depth = 1, '/', array_to_string(segments[:depth], '/'))) AS parent_key,
    depth = len(segments) - 1 AS is_nearest
-- The limit keeps a path of a thousand segments from costing a million bytes. Such a step stands apart anyway.
FROM (SELECT *, unnest(range(1, least(len(segments), 33))) AS depth FROM resources)
