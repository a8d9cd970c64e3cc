-- The columns of the view findings that come from a run's verdicts, one a line.
seq, -- BIGINT: The exchange that the fault is charged to.
id, -- VARCHAR: The kind's id, which is the same in every catalogue.
operation, -- VARCHAR: The exchange's operation; NULL if it fits none.
status, -- INTEGER: The exchange's status; NULL if none came.
coalesce((status // 100)::VARCHAR || 'xx', 'noReply') AS status_class, -- VARCHAR: 1xx to 9xx, or noReply.
sent_at, -- TIMESTAMPTZ: When the exchange was sent.
summary, -- VARCHAR: The fault in a sentence.
evidence, -- BIGINT[]: The exchanges that prove it, when it takes several.
