-- The commonest requests that fit no operation, as many as a report names.
-- views: unmatched
SELECT coalesce(method, ''), coalesce(path, ''), requests FROM unmatched ORDER BY requests DESC, method, path LIMIT 10
