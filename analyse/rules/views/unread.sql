-- Each write with a body whose members cannot be set beside those of the successful GET after it, and why.
-- views: sequences members
WITH unmatched AS (
    SELECT seq, resource_key, 'itemNotFound' AS reason
    FROM members
    WHERE is_sent
    GROUP BY ALL
    HAVING count(coalesce(known, shown)) = 0
)
SELECT
    seq, method, status, merges, after.seq AS after_seq,
    -- If the reads around the write are the same, then it changed nothing, whatever it sent.
    before.reads AND before.status < 300 AND mismatch_around IS NULL
        AND coalesce(before.content_key <> after.content_key, true) AS reads_may_differ,
    coalesce(body_doubt, after.body_doubt, unmatched.reason) AS reason,
    if(before.reads, before.body_doubt, NULL) AS reason_before
FROM sequences LEFT JOIN unmatched USING (seq, resource_key)
WHERE place = 'own' AND request_has_body IS NOT false
    AND (method IN ('PUT', 'PATCH') OR method = 'POST' AND names_item AND created_key IS NULL)
    AND after.reads AND after.status BETWEEN 200 AND 299 AND after.response_has_body IS NOT false
    AND coalesce(body_doubt, after.body_doubt, unmatched.reason, reason_before) IS NOT NULL
