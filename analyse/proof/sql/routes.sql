-- The exchanges of each route. A route is an operation, or else a method and a path with its identifiers folded.
SELECT coalesce(operation, method || ' ' || folded_path, '') AS route, to_json(list(seq))::VARCHAR
FROM exchanges
GROUP BY route
