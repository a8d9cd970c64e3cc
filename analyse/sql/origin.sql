-- The origin that most of the run went to.
SELECT coalesce(origin, '') FROM exchanges GROUP BY origin ORDER BY count(*) DESC, origin LIMIT 1
