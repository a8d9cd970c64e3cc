-- views: faults
SELECT id, coalesce(operation, ''), status_class, faults, first_seq, first_seen_at, last_seen_at
FROM faults
ORDER BY code, id, operation, status_class
