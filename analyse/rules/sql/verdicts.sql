-- The file of verdicts. A rule gives an exchange one verdict: a fault before a reason, and the same one every time.
WITH results AS NOT MATERIALIZED (SELECT * REPLACE (nullif(cause, '') AS cause) FROM rule_results),
-- Choosing among an exchange's rows is slow, and few have more than one.
repeated AS (SELECT id, seq FROM results GROUP BY id, seq HAVING count(*) > 1),
verdicts AS (
    FROM results ANTI JOIN repeated USING (id, seq)
    UNION ALL
    (
        SELECT DISTINCT ON (id, seq) *
        FROM results SEMI JOIN repeated USING (id, seq)
        ORDER BY id, seq, reason NULLS FIRST, summary, evidence, cause, per_operation
    )
)
SELECT
    id, seq, summary, evidence,
    -- No rule can judge a reply that may have come from another URL than the request's.
    coalesce(reason, if(reply_redirected, 'mayBeRedirected', NULL)) AS reason,
    charged.* EXCLUDE (seq, reply_redirected),
    if(length(cause) > 500, left(cause, 500) || '…', cause) AS cause,
    -- A problem is a kind and a cause, and also an endpoint where the cause is missing or does not tell one bug from
    -- another. Its hash begins with a letter, so that it is never taken for a seq. Baselines and settings hold these
    -- hashes, so what goes into them must not change.
    CASE WHEN reason IS NULL AND reply_redirected IS NOT true THEN
        'p' || left(sha256(concat_ws(
            chr(10), id, coalesce(cause, ''),
            -- A path parameter may be renamed.
            CASE WHEN cause IS NULL OR per_operation THEN regexp_replace(endpoint, '\{[^}]*\}', '{}', 'g') END
        )), 11)
    END AS problem
FROM verdicts
JOIN (
    -- What the tables of a report need of the exchange that a verdict is charged to.
    SELECT
        seq, operation, method, template, status, sent_at, request_size, reply_redirected,
        -- An operation that only the recording names has no template.
        coalesce(method || ' ' || template, operation, concat(method, ' ', folded_path)) AS endpoint
    FROM exchanges
) charged USING (seq)
