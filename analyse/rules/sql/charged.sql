-- What the tables of a report need of the exchange that a verdict is charged to.
SELECT seq, operation, method, template, status, sent_at FROM exchanges
