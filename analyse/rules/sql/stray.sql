-- A seq that a rule gave, and that the run does not have.
SELECT coalesce(seq::VARCHAR, 'NULL')
FROM rule_results, runs
WHERE seq IS NULL OR seq NOT BETWEEN 1 AND stored
ORDER BY seq
LIMIT 1
