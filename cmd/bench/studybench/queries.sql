-- Three lines each: which files the second statement reads, the SQL for `rejudge query`, and the same straight on those files.
segments
SELECT run, status, count(*), avg(elapsed_ms) FROM exchanges GROUP BY ALL
SELECT filename, status, count(*), avg(elapsed_nanos / 1e6) FROM files GROUP BY ALL
segments
SELECT run, count(*) FROM exchanges WHERE response_body LIKE '%cannot use%' GROUP BY ALL
SELECT filename, count(*) FROM files WHERE decode(response_body, 'replace') LIKE '%cannot use%' GROUP BY ALL
facts
SELECT run, operation, quantile_cont(elapsed_ms, 0.99) FROM exchanges GROUP BY ALL
SELECT filename, operation, quantile_cont(elapsed_nanos / 1e6, 0.99) FROM files GROUP BY ALL
facts
SELECT run, operation, status, count(*) FROM exchanges GROUP BY ALL
SELECT filename, operation, status, count(*) FROM files GROUP BY ALL
