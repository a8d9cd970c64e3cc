SELECT id, coalesce(operation, ''), reason, count(*) FROM suppressed GROUP BY ALL
