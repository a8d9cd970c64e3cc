CREATE TABLE interactions (
  id INTEGER PRIMARY KEY, request_method TEXT, request_path TEXT, request_headers TEXT, request_content TEXT,
  request_timestamp REAL, response_status_code INTEGER, response_headers TEXT, response_content TEXT,
  response_timestamp REAL
);
