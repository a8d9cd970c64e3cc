-- How many seconds and requests went by until the first fault of each kind was sent.
WITH first AS (
    SELECT run, code, id, first(seq ORDER BY sent_at, seq) AS seq, min(sent_at) AS sent_at
    FROM findings
    GROUP BY ALL
)
SELECT
    f.run, f.code, f.id, f.seq,
    epoch(f.sent_at - min(x.sent_at)) AS seconds,
    count(*) AS requests
FROM first f
JOIN exchanges x ON x.run = f.run AND coalesce(x.sent_at < f.sent_at OR x.sent_at = f.sent_at AND x.seq <= f.seq, x.seq <= f.seq)
GROUP BY f.run, f.code, f.id, f.seq, f.sent_at
ORDER BY f.run, requests, f.id
