-- views: server-errors
SELECT operations_answering_500, operations_answering_any_5xx FROM "server-errors"
