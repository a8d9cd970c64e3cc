-- The file of verdicts. A rule gives an exchange one verdict: a fault before a reason, and the same one every time.
SELECT verdicts.*, charged.* EXCLUDE (seq)
FROM (
    SELECT DISTINCT ON (id, seq) *
    FROM ({rules})
    WHERE if(
        seq BETWEEN 1 AND {stored},
        true,
        error('the query returned the seq ' || coalesce(seq::VARCHAR, 'NULL') || ', which is no exchange of the run')
    )
    ORDER BY id, seq, reason NULLS FIRST, summary, evidence
) verdicts
JOIN ({charged}) charged USING (seq)
