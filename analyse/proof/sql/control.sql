-- The control request: one that was served, and most likely will be again. A target that refuses it refuses everything.
-- The best is a GET with no fault that names no particular thing. A run with no GET has to make do with a write.
SELECT seq, method
FROM exchanges
WHERE status BETWEEN 200 AND 299 AND outcome = 'answered'
ORDER BY
    method <> 'GET',
    method = 'DELETE',
    seq IN (SELECT seq FROM findings),
    contains(template, '{') NULLS LAST,
    length(path),
    seq
LIMIT 1
