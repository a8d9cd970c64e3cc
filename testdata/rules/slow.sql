-- id: ACME_SLOW
-- code: 940
-- title: Slow reply
-- severity: warning
-- advice: Look for a missing index.
-- threshold slow_ms = 500: How long a reply may take.
SELECT seq, 'Took ' || elapsed_ms || ' ms.' AS summary
FROM exchanges
WHERE elapsed_ms > getvariable('slow_ms')
