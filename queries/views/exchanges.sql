-- The columns of the view exchanges that come from the segments, one a line.
seq, -- BIGINT: The position in the run, from 1.
sent_at, -- TIMESTAMPTZ: When the request began to go out; NULL if the source has no times.
elapsed_nanos / 1e6 AS elapsed_ms, -- DOUBLE: Milliseconds until the reply ended or the request failed.
if(method IS NULL, NULL, coalesce(try(decode(method)), '?')) AS method, -- VARCHAR: The method as sent, or ? if it is not UTF-8.
coalesce(decode(origin, 'replace'), '') || coalesce(decode(target, 'replace'), '') AS url, -- VARCHAR: The whole address, with credentials masked.
if(origin IS NULL, NULL, coalesce(try(decode(origin)), '?')) AS origin, -- VARCHAR: The scheme, host and port.
decode(target, 'replace') AS target, -- VARCHAR: The path and query, still percent-encoded.
protocol, -- VARCHAR: The HTTP version.
decode(request_headers, 'replace') AS request_headers, -- VARCHAR: The request's headers, one a line; see header().
request_headers_state, -- VARCHAR: whole or cut; NULL if not recorded.
decode(request_body, 'replace') AS request_body, -- VARCHAR: The request's body as text; NULL if not recorded.
request_body AS request_bytes, -- BLOB: The same, exactly.
request_body_state, -- VARCHAR: whole, decoded, cut or lossy; NULL if not recorded.
coalesce(request_full_length, octet_length(request_body)) AS request_length, -- BIGINT: The true length of the request's body.
outcome, -- VARCHAR: answered, malformed (something came, but no whole reply) or failed (nothing came).
status, -- INTEGER: The status; NULL if none came.
coalesce((status // 100)::VARCHAR || 'xx', 'noReply') AS status_class, -- VARCHAR: 1xx to 9xx, or noReply.
decode(status_text, 'replace') AS status_text, -- VARCHAR: The words after the status.
ending, -- VARCHAR: Why it was not answered, such as refused, reset, abandoned or brokeOff.
reason AS ending_text, -- VARCHAR: The same in the source's words.
timed_out_waiting_for, -- VARCHAR: reply or connection, if the source says that it timed out.
decode(response_headers, 'replace') AS response_headers, -- VARCHAR: The reply's headers, one a line; see header().
response_headers_state, -- VARCHAR: whole or cut; NULL if not recorded.
decode(response_body, 'replace') AS response_body, -- VARCHAR: The reply's body as decompressed text; NULL if not recorded.
response_body AS response_bytes, -- BLOB: The same, exactly.
response_body_state, -- VARCHAR: whole, decoded, cut or lossy; NULL if not recorded.
coalesce(response_full_length, octet_length(response_body)) AS response_length, -- BIGINT: The true length of the reply's body.
source_id, -- VARCHAR: The recording tool's own identifier for the exchange.
recorded_operation, -- VARCHAR: The operation that the tool says it built the request for.
intent, -- VARCHAR: What the tool expected: acceptable, refusalExpected, pushing or unknown.
mutation, -- VARCHAR: How the tool broke the request, as JSON.
series, -- VARCHAR: The tool's series that the request is a step of, as JSON.
labels, -- VARCHAR: What else the source says of the exchange, as JSON.
