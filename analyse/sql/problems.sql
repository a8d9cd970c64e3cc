-- Each operation's share of each problem, with its $examples simplest requests.
-- views: findings
SELECT
    problem, id, coalesce(cause, ''), coalesce(operation, ''), endpoint, count(*), min(seq),
    to_json(min_by(seq, (coalesce(request_size, 0), seq), $examples))::VARCHAR
FROM findings
GROUP BY problem, id, cause, operation, endpoint
ORDER BY min(seq), id
