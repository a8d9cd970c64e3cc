SELECT id, coalesce(operation, ''), reason, replies FROM "not-checked"
