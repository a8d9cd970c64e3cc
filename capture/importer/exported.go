package importer

import (
	"encoding/json"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// Our own NDJSON export has an exchange a line, in RESTest's shape and with a HARExtension. The first line
// also has the run's Source.

func isExport(head []byte) bool { return firstOf(head, "seq") != 0 && firstOf(head, "testCase") == '{' }

func readExport(s *session, in *stream) error {
	source := &s.summary.Source
	source.Creator = "rejudge"
	var first jsonscan.Cursor
	var described bool
	first.Reset(in.peek(headSize))
	first.Find(func() {
		described = true
		s.inherit(first.Raw())
	}, "_rejudgeSource")
	if !described {
		source.Credentials = run.CredentialsRemoved
		s.gap("It does not say what its first source left out, so no request counts as anonymous.")
	}
	var previous int64
	store := func(e *entry) error {
		// A line may have been filtered out since the export.
		if previous != 0 && e.Seq != previous+1 {
			source.Incomplete, source.Excerpt = true, true
		}
		previous = e.Seq
		return s.store(&e.Exchange)
	}
	return s.readEntries(in, layout{boundary: lineBoundary, parse: parseExport, store: store})
}

func parseExport(b *batch) {
	parseLines(b, func(b *batch, offset int) { b.settle(offset, readExportedLine(b, b.begin())) })
}

func readExportedLine(b *batch, x *run.Exchange) string {
	b.json.Peek()
	start := b.json.Offset()
	reason := readInteraction(b, x)
	var line struct {
		Seq       int64
		Method    string
		URL       string
		Outcome   struct{ BodyNotRecorded bool }
		Extension *HARExtension `json:"_rejudge"`
	}
	if json.Unmarshal(b.json.Since(start), &line) != nil {
		return "a line that is not as rejudge writes it"
	}
	x.Seq = line.Seq
	if line.Extension == nil {
		markUnstated(x, line.Outcome.BodyNotRecorded)
		return reason
	}
	// A fuzzer's request may have no method, or a target that is no URL.
	if x.Target == "" {
		x.Method, x.Target = line.Method, line.URL
	}
	return line.Extension.restore(x)
}

// markUnstated is for an export with no extension, which writes what was not recorded as if it were empty.
func markUnstated(x *run.Exchange, noReplyBody bool) {
	if len(x.Reply.Headers) == 0 {
		x.Reply.HeadersState = run.NotRecorded
	}
	if noReplyBody {
		x.Reply.BodyState = run.NotRecorded
	}
	if len(x.Request.Body) == 0 && (len(x.Request.Headers) == 0 || x.Request.Headers.Get("Content-Type") != nil) {
		x.Request.BodyState = run.NotRecorded
	}
	x.Timed = x.Elapsed > 0
}
