-- The file of verdicts. A rule gives an exchange one verdict: a fault before a reason, and the same one every time.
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
FROM (
    SELECT DISTINCT ON (id, seq) *
    FROM ({rules})
    WHERE if(
        seq BETWEEN 1 AND {stored},
        true,
        error('the query returned the seq ' || coalesce(seq::VARCHAR, 'NULL') || ', which is no exchange of the run')
    )
    ORDER BY id, seq, reason NULLS FIRST, summary, evidence, cause, per_operation
) verdicts
JOIN ({charged}) charged USING (seq)
