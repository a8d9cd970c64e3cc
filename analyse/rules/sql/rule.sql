-- One rule's verdicts. The empty row gives the optional columns to a rule that leaves them out, and the
-- REPLACE fails on one that leaves out seq.
SELECT
    {id} AS id,
    seq,
    summary::VARCHAR AS summary,
    evidence::BIGINT[] AS evidence,
    reason::VARCHAR AS reason,
    nullif(cause::VARCHAR, '') AS cause,
    per_operation::BOOLEAN AS per_operation
FROM (
    SELECT NULL AS summary, NULL AS evidence, NULL AS reason, NULL AS cause, NULL AS per_operation WHERE false
    UNION ALL BY NAME
    SELECT * REPLACE (seq::BIGINT AS seq) FROM ({query})
)
