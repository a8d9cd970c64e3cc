-- Replies of 5xx by operation and message.
SELECT run, operation, status, message, count(*) AS replies, min(seq) AS first_seq
FROM messages
GROUP BY ALL
ORDER BY run, replies DESC, first_seq
