-- Attempts by status in each slice of the timeline, given its start, the slices' length and the last one's number.
SELECT least(greatest((epoch_us(sent_at) - %d) // %d, 0), %d), coalesce(status, 0), count(*)
FROM exchanges
GROUP BY ALL
