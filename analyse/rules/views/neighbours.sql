-- The ordered view. Each write stands among the steps of a resource that it bears on, with the step before it and the
-- step after it. No other write to that resource, a parent or a child was in flight between quiet_since and quiet_until.
-- views: steps
WITH resources AS MATERIALIZED (
    SELECT resource_key, any_value(parent_keys) AS parent_keys, bool_or(step IN ('write', 'pending')) AS changed
    FROM exchanges
    WHERE step IS NOT NULL
    GROUP BY ALL
),
pointers AS MATERIALIZED (
    SELECT seq, began, ended, resource_key AS own_key, unnest([location_key, created_key]) AS address_key
    FROM steps
    WHERE changes AND status < 400 AND coalesce(location_key, created_key) IS NOT NULL
),
missed AS (SELECT DISTINCT address_key, resource_key FROM steps SEMI JOIN pointers USING (address_key) WHERE reads AND status >= 400),
targets AS MATERIALIZED (
    SELECT seq, resource_key, began, ended, min(address_key) AS address_key
    FROM pointers JOIN missed USING (address_key)
    WHERE resource_key <> own_key
    GROUP BY ALL
),
parents AS MATERIALIZED (
    FROM (
        SELECT seq, began, ended, unnest(string_split(parent_keys, ',')::BIGINT[]) AS resource_key
        FROM steps JOIN resources USING (resource_key)
        SEMI JOIN (SELECT address_key, body_key FROM steps WHERE body_key IS NOT NULL GROUP BY ALL HAVING count(*) > 1) USING (address_key, body_key)
    ) SEMI JOIN (FROM steps WHERE reads AND status < 300) USING (resource_key)
    ANTI JOIN targets USING (seq, resource_key)
),
-- The sort carries few columns. A step's cue is its seq and, in the last three digits, the status of a GET, 2 for a
-- DELETE that found nothing, 1 for a conditional write or 0 for any other. A notable write matters whatever follows it.
placed AS (
    SELECT
        seq, resource_key, 0::TINYINT AS place, began, CASE WHEN changes THEN ended END AS write_ended,
        seq * 1000 + CASE WHEN reads THEN if(deletes, 2, status) WHEN changes THEN conditional::INTEGER END AS cue,
        conditional OR NOT posts AND status = 201 AS notable
    FROM steps
    UNION ALL
    -- A write also bears on what its reply points to, which matters only if that was ever missed,
    SELECT seq, resource_key, 1, began, ended, seq * 1000, false FROM targets
    UNION ALL
    -- and a repeated PUT on the parents that were read.
    SELECT seq, resource_key, 2, began, ended, seq * 1000, true FROM parents
),
ordered AS MATERIALIZED (
    SELECT
        seq, resource_key, place, began, write_ended,
        lag(cue IGNORE NULLS) OVER in_order AS earlier,
        lead(cue IGNORE NULLS) OVER in_order AS later,
        lag(write_ended IGNORE NULLS) OVER in_order AS own_since,
        lead(CASE WHEN write_ended IS NOT NULL THEN began END IGNORE NULLS) OVER in_order AS next_write
    FROM placed
    WINDOW in_order AS (PARTITION BY resource_key ORDER BY began, seq)
    QUALIFY (cue IS NULL OR write_ended IS NOT NULL) AND (notable OR later % 1000 > 0 OR write_ended > next_write)
),
-- Most writes have neighbours that no rule could object to, and go no further.
subjects AS MATERIALIZED (
    SELECT
        o.*, s.ended,
        CASE o.place WHEN 0 THEN s.address_key WHEN 1 THEN t.address_key END AS address_key
    FROM ordered o JOIN (FROM steps WHERE NOT reads AND status IS NOT NULL) s USING (seq)
        LEFT JOIN targets t ON t.seq = o.seq AND t.resource_key = o.resource_key
    WHERE CASE
        WHEN o.place = 1 THEN later % 1000 = 2 OR later % 1000 >= 404
        WHEN NOT changes THEN later % 1000 BETWEEN 200 AND 299 AND (earlier % 1000 BETWEEN 200 AND 299 OR earlier % 1000 = 404 AND s.status = 404)
        WHEN later % 1000 >= 500 AND NOT deletes THEN true
        ELSE s.status < 300 AND (conditional OR later % 1000 = 1 OR NOT posts AND (s.status = 201 OR later % 1000 BETWEEN 200 AND if(deletes, 299, 405)))
    END
),
-- A write is filed under its own key, and under the negative of each parent's. So a subject looks up its parents'
-- keys for the writes above it, and the negative of its own for those below.
files AS MATERIALIZED (
    SELECT resource_key, unnest(list_append([-k FOR k IN string_split(parent_keys, ',')::BIGINT[]], resource_key)) AS file
    FROM resources
    WHERE changed
),
-- A write that runs into the next may outlast the one that own_since is from. Keys are odd, so these have a file of their own.
lasting AS MATERIALIZED (SELECT resource_key - 1 AS file, seq, began, write_ended AS ended FROM ordered WHERE write_ended > next_write),
watched AS MATERIALIZED (
    FROM (
        SELECT seq, resource_key, began, unnest(list_concat(string_split(parent_keys, ',')::BIGINT[], [-resource_key, resource_key - 1])) AS file
        FROM subjects JOIN resources USING (resource_key)
    ) SEMI JOIN (SELECT file FROM files UNION ALL SELECT file FROM lasting) USING (file)
),
kin AS (
    SELECT
        file, seq,
        -- A running maximum is slow, so the rows that nobody asks about get an empty frame.
        max(ended) OVER (in_order ROWS BETWEEN if(asks, 1_000_000_000_000, 0) PRECEDING AND 1 PRECEDING) AS kin_since,
        lead(CASE WHEN ended IS NOT NULL THEN began END IGNORE NULLS) OVER in_order AS kin_until
    FROM (
        -- One row for each exchange in a file keeps a write from spoiling its own sequence.
        SELECT file, seq, began, max(ended) AS ended, bool_or(ended IS NULL) AS asks
        FROM (
            SELECT file, seq, began, ended FROM steps JOIN (FROM files SEMI JOIN watched USING (file)) USING (resource_key) WHERE changes
            UNION ALL FROM lasting SEMI JOIN watched USING (file)
            UNION ALL SELECT file, seq, began, NULL FROM watched
        )
        GROUP BY ALL
    )
    WINDOW in_order AS (PARTITION BY file ORDER BY began, seq)
    QUALIFY asks
)
SELECT
    seq, resource_key, address_key, ['own', 'target', 'parent'][place + 1] AS place, began, ended,
    earlier // 1000 AS before_seq, later // 1000 AS after_seq,
    next_write, greatest(own_since, kin_since) AS quiet_since, least(next_write, kin_until) AS quiet_until
FROM subjects LEFT JOIN (
    SELECT seq, resource_key, max(kin_since) AS kin_since, min(kin_until) AS kin_until FROM watched JOIN kin USING (file, seq) GROUP BY ALL
) USING (seq, resource_key)
