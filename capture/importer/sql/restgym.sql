-- The plus signs keep the driver from making times of columns that are declared as TIMESTAMP.
SELECT id, +request_timestamp, +response_timestamp, response_status_code,
       CAST(request_method AS TEXT), CAST(request_path AS TEXT),
       CAST(request_headers AS TEXT), CAST(request_content AS TEXT),
       CAST(response_headers AS TEXT), CAST(response_content AS TEXT)
FROM interactions
ORDER BY id
