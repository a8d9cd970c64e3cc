-- The message of each reply of 5xx, without ids, times, secrets and echoed input. It is the cause of such a fault.
WITH errors AS (
    SELECT run, seq, sent_at, operation, status, outcome, message_draft, message_words, message_key, message_generic
    FROM exchanges
    WHERE status BETWEEN 500 AND 599
),
-- A request may hold one of the message's own words by chance. If another drew the same message without it, that was
-- no echo.
fullest AS (
    SELECT DISTINCT ON (run, message_key) run, message_key, message_draft AS message, message_generic AS generic
    FROM errors
    ORDER BY run, message_key, message_words DESC NULLS LAST, message_draft
)
SELECT run, seq, sent_at, operation, status, outcome, message, coalesce(generic, true) AS generic
FROM errors LEFT JOIN fullest USING (run, message_key)
ORDER BY run, seq
