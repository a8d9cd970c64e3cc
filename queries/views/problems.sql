SELECT
    run, problem, id, code, severity, cause,
    sum(faults)::BIGINT AS count,
    list(name ORDER BY first_seq) AS operations,
    min(first_seq) AS first_seq
FROM (
    SELECT
        run, problem, id, code, severity, cause, coalesce(operation, endpoint) AS name,
        count(*) AS faults, min(seq) AS first_seq
    FROM charged
    WHERE reason IS NULL
    GROUP BY ALL
)
GROUP BY ALL
ORDER BY run, severity, first_seq, id
