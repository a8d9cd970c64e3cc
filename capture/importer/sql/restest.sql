-- In RESTest's own order. Text is read as bytes because it may hold NUL.
SELECT rowid, CAST(document AS BLOB)
FROM interaction
ORDER BY sent_at_nanos, rowid
