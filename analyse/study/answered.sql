-- views: answered
SELECT operation, answer, first_seq, coalesce(epoch_us(first_sent_at), 0) FROM answered ORDER BY operation
