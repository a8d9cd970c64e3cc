-- header(response_headers, 'Content-Type') is the first value of that header, or NULL.
CREATE OR REPLACE TEMP MACRO header(headers, name) AS
    trim(regexp_extract_all(headers, '(?im)^' || regexp_escape(name) || ':([^\r\n]*)', 1)[1], E' \t');

-- status_class(404) is '4xx', and status_class(NULL) is 'noReply'.
CREATE OR REPLACE TEMP MACRO status_class(status) AS coalesce((status // 100)::VARCHAR || 'xx', 'noReply');
