-- When each kind of fault was first shown on each operation. A fault that takes several exchanges to
-- prove is not shown until the last of them.
SELECT
    coalesce(f.operation, ''),
    f.id,
    min(greatest(f.seq, proof.seq)),
    coalesce(epoch_us(min(greatest(f.sent_at, proof.sent_at))), 0)
FROM findings f
LEFT JOIN exchanges proof ON proof.seq = list_max(f.evidence)
GROUP BY ALL
ORDER BY ALL
