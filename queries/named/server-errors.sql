-- The report's serverErrors: operations that answered 500, and any 5xx, whichever rules ran.
-- views: answered
WITH counted AS (
    SELECT run, count(*) FILTER (answer = '500') AS answering_500, count(*) FILTER (answer = '5xx') AS answering_5xx
    FROM answered
    GROUP BY run
)
-- With neither a document nor recorded names, operations are not guessed.
SELECT
    run,
    if(has_operations, coalesce(answering_500, 0), NULL) AS operations_answering_500,
    if(has_operations, coalesce(answering_5xx, 0), NULL) AS operations_answering_any_5xx
FROM runs LEFT JOIN counted USING (run)
ORDER BY run
