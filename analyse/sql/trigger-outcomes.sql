-- The exchanges from $first to $last of some operations, by how they ended: in a problem, a success or a refusal.
-- views: findings
WITH chosen AS (
    SELECT seq, operation, status, status < 500 AND outcome = 'answered' AS is_sound
    FROM exchanges
    WHERE seq BETWEEN $first AND $last AND operation IN (SELECT unnest($operations))
)
SELECT operation, outcome, count(*), to_json(list(seq))::VARCHAR
FROM (
    SELECT seq, operation, if(status < 400, 'succeeded', 'refused') AS outcome FROM chosen WHERE is_sound
    UNION ALL
    SELECT seq, f.operation, problem FROM findings f JOIN chosen USING (seq) WHERE is_sound IS NOT true
)
GROUP BY operation, outcome
