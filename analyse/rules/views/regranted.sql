-- Each row of neighbours where, between the write and the read after it, somebody else may have changed the rights
-- through another collection.
-- views: steps neighbours grants
WITH waits AS (
    SELECT
        n.seq, n.resource_key, n.began,
        least(r.ended, n.ended + getvariable('step_gap_seconds') * 1e6)::BIGINT AS until
    FROM neighbours n JOIN steps r ON r.seq = n.after_seq
    WHERE r.reads
),
numbered AS (
    SELECT *, row_number() OVER in_order AS turn, max(ended) OVER in_order AS latest_end
    FROM grants
    WINDOW in_order AS (ORDER BY began, seq)
),
-- A join on the two ends of the wait would set every write beside every grant. This finds the first and the last grant
-- that can fall in it, and lists those between them.
candidates AS (
    SELECT w.*, unnest(range(earliest.turn, latest.turn + 1)) AS turn
    FROM waits w
    ASOF JOIN (SELECT latest_end, min(turn) AS turn FROM numbered GROUP BY ALL) earliest ON latest_end > w.began
    ASOF JOIN (SELECT began, max(turn) AS turn FROM numbered GROUP BY ALL) latest ON latest.began < w.until
)
SELECT DISTINCT c.seq, c.resource_key, true AS rights_changed
FROM candidates c
JOIN numbered g USING (turn)
JOIN (SELECT seq, caller, collection FROM exchanges) x ON x.seq = c.seq
WHERE g.ended > c.began AND g.caller IS DISTINCT FROM x.caller AND g.collection <> x.collection
