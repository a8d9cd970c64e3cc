-- A read that was served with no fault, and that most likely will be again: a target that refuses it refuses everything.
SELECT seq
FROM exchanges ANTI JOIN findings USING (seq)
WHERE method = 'GET' AND status BETWEEN 200 AND 299 AND outcome = 'answered'
ORDER BY contains(template, '{') NULLS LAST, length(path), seq
LIMIT 1
