-- In RESTest's own order.
SELECT rowid, CAST(document AS TEXT)
FROM interaction
ORDER BY sent_at_nanos, rowid
