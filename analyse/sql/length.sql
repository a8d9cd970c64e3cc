-- views: length
SELECT epoch_us(started_at), epoch_us(ended_at) FROM length WHERE started_at IS NOT NULL
