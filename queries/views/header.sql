-- header(response_headers, 'Content-Type') is the first value of that header, or NULL.
CREATE OR REPLACE TEMP MACRO header(headers, name) AS
    trim(regexp_extract_all(headers, '(?im)^' || regexp_escape(name) || ':([^\r\n]*)', 1)[1], E' \t')
