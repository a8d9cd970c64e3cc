-- The message of each reply of 5xx, without ids, times, secrets and echoed input. It is the cause of such a fault.
WITH errors AS (
    SELECT run, seq, sent_at, operation, status, outcome, message_draft, message_words, message_key, message_generic
    FROM exchanges
    WHERE status BETWEEN 500 AND 599
),
-- A request may hold one of the message's own words by chance. If another drew the same message without it, that was
-- no echo.
fullest AS (
    SELECT
        run, message_key, count(*) AS replies,
        arg_max_null(message_draft, (message_words, message_draft)) AS message,
        bool_and(message_generic) AS generic
    FROM errors
    GROUP BY run, message_key
),
-- Each message that came only once or twice, with each of its words left out in turn.
gapped AS (
    SELECT run, message, gap, array_to_string(words[:gap - 1] || words[gap + 1:], ' ') AS rest
    FROM (
        SELECT run, message, string_split(message, ' ') AS words, generate_subscripts(words, 1) AS gap
        FROM fullest
        GROUP BY run, message
        HAVING sum(replies) <= 2
    )
),
-- Where ten of those differ in one word alone, that word is an id or a name from the server's data.
folded AS (
    SELECT run, message, arg_max(rest, (alike, gap)) AS rest
    FROM gapped
    JOIN (SELECT run, rest, gap, count(*) AS alike FROM gapped GROUP BY ALL HAVING alike >= 10) USING (run, rest, gap)
    GROUP BY run, message
)
SELECT
    run, seq, sent_at, operation, status, outcome,
    nullif(coalesce(rest, message), '') AS message,
    coalesce(generic OR rest = '', generic, true) AS generic
FROM errors LEFT JOIN fullest USING (run, message_key) LEFT JOIN folded USING (run, message)
ORDER BY run, seq
