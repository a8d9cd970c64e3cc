package run

import (
	"iter"
	"slices"
	"time"

	"github.com/rejudge/rejudge/capture/table"
)

// ColumnTypes yields the name of each column of a segment, and the type that DuckDB gives it. A run that
// was stored before a column was added lacks it.
func ColumnTypes() iter.Seq2[string, string] {
	return func(yield func(name, sqlType string) bool) {
		for _, c := range columns() {
			if !yield(c.Name, c.SQLType) {
				return
			}
		}
	}
}

// columns are the columns of a segment and the fields of a journal, as docs/run-format.md lists them.
func columns() []table.Column[Exchange] {
	return slices.Concat(
		[]table.Column[Exchange]{
			table.Int64("seq", func(x *Exchange) (int64, bool) { return x.Seq, true }, func(x *Exchange, v int64) { x.Seq = v }),
			table.Time("sent_at", func(x *Exchange) *time.Time { return &x.SentAt }),
			table.Int64("elapsed_nanos",
				func(x *Exchange) (int64, bool) { return int64(x.Elapsed), x.Timed },
				func(x *Exchange, v int64) { x.Elapsed, x.Timed = time.Duration(v), true }),
			table.Raw("method", func(x *Exchange) *string { return &x.Method }),
			table.Raw("origin", func(x *Exchange) *string { return &x.Origin }),
			table.Raw("target", func(x *Exchange) *string { return &x.Target }),
			table.Text("protocol", func(x *Exchange) *string { return &x.Protocol }),
		},
		messageColumns("request", func(x *Exchange) *Message { return &x.Request }),
		[]table.Column[Exchange]{
			table.Text("outcome", func(x *Exchange) *string { return (*string)(&x.Outcome) }),
			table.Int32("status",
				func(x *Exchange) (int64, bool) { return int64(x.Status), x.Status != 0 },
				func(x *Exchange, v int64) { x.Status = int(v) }),
			table.Raw("status_text", func(x *Exchange) *string { return &x.StatusText }),
			table.Text("ending", func(x *Exchange) *string { return (*string)(&x.Ending) }),
			table.Text("reason", func(x *Exchange) *string { return &x.Reason }),
			table.Text("timed_out_waiting_for", func(x *Exchange) *string { return (*string)(&x.TimedOut) }),
		},
		messageColumns("response", func(x *Exchange) *Message { return &x.Reply }),
		[]table.Column[Exchange]{
			table.Text("caller", func(x *Exchange) *string { return &x.Caller }),
			table.Text("source_id", func(x *Exchange) *string { return &x.SourceID }),
			table.Text("recorded_operation", func(x *Exchange) *string { return &x.Operation }),
			table.Text("intent", func(x *Exchange) *string { return (*string)(&x.Intent) }),
			table.Text("mutation", func(x *Exchange) *string { return &x.Mutation }),
			table.Text("series", func(x *Exchange) *string { return &x.Series }),
			table.Text("labels", func(x *Exchange) *string { return &x.Labels }),
			table.Text("source_file", func(x *Exchange) *string { return &x.SourceFile }),
		})
}

// messageColumns stores what was not recorded as NULL, and what was empty as no bytes.
func messageColumns(side string, of func(*Exchange) *Message) []table.Column[Exchange] {
	return []table.Column[Exchange]{
		table.Bytes(side+"_headers",
			func(x *Exchange) ([]byte, bool) {
				m := of(x)
				return m.Headers, m.HeadersState != NotRecorded || len(m.Headers) > 0
			},
			func(x *Exchange, v []byte) { of(x).Headers = v }),
		table.Text(side+"_headers_state", func(x *Exchange) *string { return (*string)(&of(x).HeadersState) }),
		table.Bytes(side+"_body",
			func(x *Exchange) ([]byte, bool) {
				m := of(x)
				return m.Body, m.BodyState != NotRecorded || len(m.Body) > 0
			},
			func(x *Exchange, v []byte) { of(x).Body = v }),
		table.Text(side+"_body_state", func(x *Exchange) *string { return (*string)(&of(x).BodyState) }),
		table.Int64(side+"_full_length",
			func(x *Exchange) (int64, bool) { n := of(x).FullLength; return n, n > 0 },
			func(x *Exchange, v int64) { of(x).FullLength = v }),
		table.Bytes(side+"_trailers",
			func(x *Exchange) ([]byte, bool) { t := of(x).Trailers; return t, len(t) > 0 },
			func(x *Exchange, v []byte) { of(x).Trailers = v }),
	}
}
