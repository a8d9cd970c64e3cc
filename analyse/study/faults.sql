-- When each problem was first shown on each operation or, for a request that fits none, on each declared path. A
-- fault that takes several exchanges to prove is not shown until the last of them.
-- views: findings
SELECT
    coalesce(f.operation, ''),
    coalesce(charged.path_template, ''),
    f.id,
    f.problem,
    min(greatest(f.seq, proof.seq)),
    coalesce(epoch_us(min(greatest(f.sent_at, proof.sent_at))), 0)
FROM findings f
JOIN exchanges charged ON charged.seq = f.seq
LEFT JOIN exchanges proof ON proof.seq = list_max(f.evidence)
GROUP BY ALL
ORDER BY ALL
