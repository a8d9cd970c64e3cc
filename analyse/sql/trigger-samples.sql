-- For each operation that both failed and succeeded, a sample of each problem's exchanges and of the successes. The
-- hash picks them as if at random, and the same ones every time. $passed lists the kinds that get no triggers.
-- views: findings
WITH failures AS (
    SELECT f.operation, problem AS outcome, count(*) AS total, min_by(seq, hash(seq), 200) AS seqs
    FROM findings f JOIN exchanges x USING (seq)
    WHERE (x.status >= 500 OR x.outcome <> 'answered') AND x.declared AND id NOT IN $passed
    GROUP BY f.operation, problem
    HAVING total > 1
    ORDER BY total DESC, min(seq), problem
    LIMIT 1000
),
successes AS (
    SELECT operation, 'succeeded' AS outcome, count(*) AS total, min_by(seq, hash(seq), 500) AS seqs
    FROM exchanges x
    WHERE status < 400 AND x.outcome = 'answered' AND operation IN (SELECT operation FROM failures)
    GROUP BY operation
)
SELECT operation, outcome, total, to_json(seqs)::VARCHAR
FROM (FROM failures SEMI JOIN successes USING (operation) UNION ALL FROM successes)
