package queries

import "slices"

// Column describes one column of a view or a result.
type Column struct {
	Name, Type, Doc string
}

// View describes one view.
type View struct {
	Name, Doc string
	Columns   []Column
}

// Schema describes every view, given the columns of the facts.
func Schema(facts []Column) []View {
	return []View{
		{"runs", "A row for each run.", columnsOf[Run]()},
		{
			"exchanges", "A row for each request and what came of it: what was stored, then the facts.",
			exchangeColumns(facts),
		},
		{"findings", "A row for each fault: one rule objecting to one exchange.", findingColumns()},
		{"problems", "A row for each problem: the findings of a run with one kind and cause.", problemColumns()},
		{
			"suppressed", "The faults that the settings keep out of findings.",
			append(findingColumns(), Column{"reason", "VARCHAR", "The reason that the settings give."}),
		},
		{
			"not_checked", "A row for each exchange that a rule could not judge.",
			append(verdictColumns(), Column{"reason", "VARCHAR", "Why not."}),
		},
		{"operations", "A row for each operation of each run's document.", columnsOf[Operation]()},
		coverageView(),
		errorBucketsView(),
		{"catalogue", "A row for each kind of fault.", columnsOf[Kind]()},
	}
}

func has(columns []Column, name string) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Name == name })
}

func exchangeColumns(facts []Column) []Column {
	return append(storedColumns(), addedFacts(facts)...)
}

// addedFacts leaves out the facts that are copies of what is stored.
func addedFacts(facts []Column) []Column {
	stored := storedColumns()
	return slices.DeleteFunc(slices.Clone(facts), func(c Column) bool {
		return has(stored, c.Name) || c.Name == "elapsed_nanos"
	})
}

// storedColumns describes views/stored.sql.
func storedColumns() []Column {
	return []Column{
		{"run", "VARCHAR", "The run."},
		{"seq", "BIGINT", "The position in the run, from 1."},
		{"sent_at", "TIMESTAMPTZ", "When the request began to go out; NULL if the source has no times."},
		{"elapsed_ms", "DOUBLE", "Milliseconds until the reply ended or the request failed."},
		{"method", "VARCHAR", "The method as sent, or ? if it is not UTF-8."},
		{"url", "VARCHAR", "The whole address, with credentials masked."},
		{"origin", "VARCHAR", "The scheme, host and port."},
		{"target", "VARCHAR", "The path and query, still percent-encoded."},
		{"protocol", "VARCHAR", "The HTTP version."},
		{"request_headers", "VARCHAR", "The request's headers, one a line; see header()."},
		{"request_headers_state", "VARCHAR", "whole or cut; NULL if not recorded."},
		{"request_body", "VARCHAR", "The request's body as text; NULL if not recorded."},
		{"request_bytes", "BLOB", "The same, exactly."},
		{"request_body_state", "VARCHAR", "whole, decoded, cut or lossy; NULL if not recorded."},
		{"request_length", "BIGINT", "The true length of the request's body."},
		{"outcome", "VARCHAR", "answered, malformed (something came, but no whole reply) or failed (nothing came)."},
		{"status", "INTEGER", "The status; NULL if none came."},
		{"status_class", "VARCHAR", "1xx to 9xx, or noReply."},
		{"status_text", "VARCHAR", "The words after the status."},
		{"ending", "VARCHAR", "Why it was not answered, such as refused, reset, abandoned or brokeOff."},
		{"ending_text", "VARCHAR", "The same in the source's words."},
		{"timed_out_waiting_for", "VARCHAR", "reply or connection, if the source says that it timed out."},
		{"response_headers", "VARCHAR", "The reply's headers, one a line; see header()."},
		{"response_headers_state", "VARCHAR", "whole or cut; NULL if not recorded."},
		{"response_body", "VARCHAR", "The reply's body as decompressed text; NULL if not recorded."},
		{"response_bytes", "BLOB", "The same, exactly."},
		{"response_body_state", "VARCHAR", "whole, decoded, cut or lossy; NULL if not recorded."},
		{"response_length", "BIGINT", "The true length of the reply's body."},
		{"source_id", "VARCHAR", "The recording tool's own identifier for the exchange."},
		{"source_file", "VARCHAR", "The file that the exchange came from, in a run of cassettes."},
		{"recorded_operation", "VARCHAR", "The operation that the tool says it built the request for."},
		{"intent", "VARCHAR", "What the tool expected: acceptable, refusalExpected, pushing or unknown."},
		{"mutation", "VARCHAR", "How the tool broke the request, as JSON."},
		{"series", "VARCHAR", "The tool's series that the request is a step of, as JSON."},
		{"labels", "VARCHAR", "What else the source says of the exchange, as JSON."},
	}
}

// verdictColumns describes what findings and not_checked have in common.
func verdictColumns() []Column {
	return []Column{
		{"run", "VARCHAR", "The run."},
		{"seq", "BIGINT", "The exchange that the fault is charged to."},
		{"id", "VARCHAR", "The kind's id, which is the same in every catalogue."},
		{"operation", "VARCHAR", "The exchange's operation; NULL if it fits none."},
		{"status", "INTEGER", "The exchange's status; NULL if none came."},
		{"status_class", "VARCHAR", "1xx to 9xx, or noReply."},
		{"sent_at", "TIMESTAMPTZ", "When the exchange was sent."},
	}
}

// findingColumns describes views/findings.sql.
func findingColumns() []Column {
	return append(verdictColumns(), []Column{
		{"summary", "VARCHAR", "The fault in a sentence."},
		{"evidence", "BIGINT[]", "The exchanges that prove it, when it takes several."},
		{"code", "INTEGER", "The kind's number; NULL if the chosen catalogue has none for it."},
		{"severity", "VARCHAR", "error or warning."},
		{"problem", "VARCHAR", "A hash that names the problem, the same in every run and under every catalogue."},
		{"cause", "VARCHAR", "What tells this bug from others of its kind; NULL if the rule gives nothing."},
		{"endpoint", "VARCHAR", "The method and template or, with no operation, the path with identifiers as {id}."},
		{"request_size", "BIGINT", "The bytes of the request's target and body."},
	}...)
}

// problemColumns describes views/problems.sql.
func problemColumns() (columns []Column) {
	ofFindings := findingColumns()
	for _, name := range []string{"run", "problem", "id", "code", "severity", "cause"} {
		at := slices.IndexFunc(ofFindings, func(c Column) bool { return c.Name == name })
		columns = append(columns, ofFindings[at])
	}
	return append(columns, []Column{
		{"count", "BIGINT", "How many findings it has."},
		{"operations", "VARCHAR[]", "Where it was found. A request that fits no operation goes by its endpoint."},
		{"first_seq", "BIGINT", "The first exchange at fault."},
	}...)
}
