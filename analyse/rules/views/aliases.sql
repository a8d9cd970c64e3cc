-- A row for each two paths that showed one item, as /pets/7 and /pets/name/rex may. Each pair is listed both ways.
WITH identified AS (
    SELECT resource, min(collection) AS collection, min(item_key) AS item_key
    FROM exchanges
    WHERE item_key IS NOT NULL
    GROUP BY resource
    -- A name that was given to one item after another is no alias of either.
    HAVING min(item_key) = max(item_key)
),
items AS (
    SELECT list(hash(resource)) AS resource_keys
    FROM identified
    GROUP BY item_key
    HAVING count(*) BETWEEN 2 AND 8
        -- Where each parent numbers its own items, /owners/1/pets/7 and /owners/2/pets/7 are two.
        AND count(DISTINCT collection) = count(DISTINCT (collection, parse_dirpath(resource, 'forward_slash')))
),
each_path AS (SELECT unnest(resource_keys) AS resource_key, resource_keys FROM items)
FROM (SELECT resource_key, unnest(resource_keys) AS alias_key FROM each_path)
WHERE resource_key <> alias_key
