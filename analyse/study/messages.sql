-- When each message of a server error was first met. A reply that broke off has none.
-- views: messages
SELECT min(seq), coalesce(epoch_us(min(sent_at)), 0) FROM messages WHERE outcome = 'answered' GROUP BY message ORDER BY 1
