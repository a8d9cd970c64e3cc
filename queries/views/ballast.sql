-- No rows, though the planner expects a trillion: it does not look into a limit that is a subquery.
FROM range(1_000_000_000_000) LIMIT (SELECT 0)
