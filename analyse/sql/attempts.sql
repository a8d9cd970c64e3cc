-- views: attempts
SELECT coalesce(operation, ''), coalesce(status, 0), attempts, unanswered, on_open_connection
FROM attempts
ORDER BY operation, status
