-- The findings that a report writes out, at most $in_total. Every problem gets one before any gets a second, and then
-- every operation of a problem. Beyond those, each kind on each operation has room for $each.
-- views: findings
WITH simplest AS (
    SELECT problem, id, severity, operation, min((coalesce(request_size, 0), seq), $each) AS requests
    FROM findings
    GROUP BY problem, id, severity, operation, endpoint
),
candidates AS (
    SELECT
        problem, id, severity, operation, request[2] AS seq, turn,
        row_number() OVER (PARTITION BY problem ORDER BY turn, request) AS turn_in_problem
    FROM (SELECT *, unnest(requests) AS request, generate_subscripts(requests, 1) AS turn FROM simplest)
),
chosen AS (
    SELECT id, seq
    FROM candidates
    QUALIFY turn = 1 OR row_number() OVER (PARTITION BY id, operation ORDER BY turn, turn_in_problem, seq) <= $each
    ORDER BY turn, turn_in_problem, severity, seq, id
    LIMIT $in_total
)
SELECT
    id, coalesce(operation, ''), seq, coalesce(summary, ''), to_json(coalesce(evidence, []))::VARCHAR,
    problem, coalesce(cause, ''), coalesce(request_size, 0)
FROM findings SEMI JOIN chosen USING (id, seq)
ORDER BY seq, id
