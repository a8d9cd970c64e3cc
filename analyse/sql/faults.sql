SELECT id, coalesce(operation, ''), status_class, faults, first_seq, first_seen_at, last_seen_at FROM faults
