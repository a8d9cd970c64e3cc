-- Every finding, with what a replay needs to give its verdict on it.
SELECT
    f.seq,
    f.id,
    f.problem,
    coalesce(f.cause, ''),
    coalesce(f.operation, ''),
    coalesce(e.operation, e.method || ' ' || e.folded_path, '') AS route,
    coalesce(e.template, ''),
    coalesce(f.status, 0),
    coalesce(to_json(f.evidence)::VARCHAR, '[]')
FROM findings AS f JOIN exchanges AS e USING (seq)
ORDER BY f.seq, f.id, f.problem
