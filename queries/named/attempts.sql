-- Attempts by operation and status. The report's tables of replies are sums of these rows.
SELECT
    run, operation, status, status_class,
    count(*) AS attempts,
    count(*) FILTER (outcome <> 'answered') AS unanswered,
    count(*) FILTER (outcome = 'failed' AND (timed_out_waiting_for = 'reply' OR ending IN ('abandoned', 'captureEnded'))) AS on_open_connection
FROM exchanges
GROUP BY ALL
ORDER BY run, operation, status
