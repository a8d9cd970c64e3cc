-- Text is read as bytes because it may hold NUL.
SELECT id, request_timestamp, response_timestamp, response_status_code,
       CAST(request_method AS BLOB), CAST(request_path AS BLOB),
       CAST(request_headers AS BLOB), CAST(request_content AS BLOB),
       CAST(response_headers AS BLOB), CAST(response_content AS BLOB)
FROM interactions
ORDER BY id
