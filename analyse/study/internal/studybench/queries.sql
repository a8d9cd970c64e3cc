-- Two lines each: the SQL for `rejudge query`, and the same straight on the files.
SELECT run, status, count(*), avg(elapsed_ms) FROM exchanges GROUP BY ALL
SELECT filename, status, count(*), avg(elapsed_nanos / 1e6) FROM {segments} GROUP BY ALL
SELECT run, count(*) FROM exchanges WHERE response_body LIKE '%cannot use%' GROUP BY ALL
SELECT filename, count(*) FROM {segments} WHERE decode(response_body, 'replace') LIKE '%cannot use%' GROUP BY ALL
SELECT operation, count(*) FROM exchanges WHERE response_body LIKE '%cannot use%' GROUP BY ALL
SELECT operation, count(*) FROM {segments} s JOIN {facts} f ON s.file_index = f.file_index AND s.seq = f.seq WHERE decode(response_body, 'replace') LIKE '%cannot use%' GROUP BY ALL
SELECT run, operation, quantile_cont(elapsed_ms, 0.99) FROM exchanges GROUP BY ALL
SELECT filename, operation, quantile_cont(elapsed_nanos / 1e6, 0.99) FROM {facts} GROUP BY ALL
SELECT run, operation, status, count(*) FROM exchanges GROUP BY ALL
SELECT filename, operation, status, count(*) FROM {facts} GROUP BY ALL
