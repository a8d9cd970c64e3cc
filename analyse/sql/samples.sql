-- The first few faults of each kind on each operation. When there is no room for them all, each
-- pair's first goes before any pair's second, and errors before warnings.
WITH firsts AS (SELECT id, operation, severity, min(seq, %d) AS seqs FROM findings GROUP BY ALL),
chosen AS (
    SELECT id, seq
    FROM (SELECT id, severity, unnest(seqs) AS seq, generate_subscripts(seqs, 1) AS turn FROM firsts)
    ORDER BY turn, severity, seq, id
    LIMIT %d
)
SELECT id, coalesce(operation, ''), seq, coalesce(summary, ''), to_json(coalesce(evidence, []))::VARCHAR
FROM findings SEMI JOIN chosen USING (id, seq)
ORDER BY seq, id
