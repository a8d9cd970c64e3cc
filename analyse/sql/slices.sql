-- Attempts by class of status in each slice of the timeline. $start and $length are in microseconds.
SELECT least(greatest((epoch_us(sent_at) - $start) // $length, 0), $last), status_class, count(*)
FROM exchanges
GROUP BY 1, 2
