-- The report's faultsByStatus: faults by kind and class of status.
SELECT run, code, id, severity, status_class, sum(faults)::BIGINT AS faults
FROM faults
GROUP BY ALL
ORDER BY run, code, id, status_class
