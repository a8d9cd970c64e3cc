-- Every fault, with what a replay needs to give its verdict on it.
SELECT seq, id, coalesce(operation, ''), coalesce(status, 0), coalesce(array_to_string(evidence, ' '), '')
FROM findings
ORDER BY seq, id
