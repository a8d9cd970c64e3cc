-- views: not-checked
SELECT id, coalesce(operation, ''), reason, replies FROM "not-checked" ORDER BY id, reason, operation
