package export_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/escape"
	"github.com/rejudge/rejudge/report/export"
)

func trafficOf(exchanges ...*run.Exchange) export.Traffic {
	return export.Traffic{Exchanges: func(yield func(*run.Exchange, error) bool) {
		for _, x := range exchanges {
			if !yield(x, nil) {
				return
			}
		}
	}}
}

func ExampleWrite() {
	_ = export.Write(os.Stdout, "curl", trafficOf(&run.Exchange{Method: "DELETE", Origin: "http://localhost", Target: "/pets/1"}))
	// Output: curl -i -X DELETE 'http://localhost/pets/1'
}

func odd() []*run.Exchange {
	headers := run.Headers("X-Odd: <script>\x1b[2J\u202e\r\nX-Odd: 2\r\n")
	message := func(body string, state run.State, length int64) run.Message {
		return run.Message{Headers: headers, HeadersState: run.Whole, Body: []byte(body), BodyState: state, FullLength: length}
	}
	at := time.Date(2026, 3, 1, 12, 0, 0, 123456000, time.UTC)
	return []*run.Exchange{
		{
			Method: "POST", Origin: "http://localhost", Target: "/a b?x=%zz#é", SentAt: at, Elapsed: 1234 * time.Microsecond, Timed: true,
			Request: message("\x00\xff", run.Whole, 0), Outcome: run.Answered, Status: 999, Reply: message("\x1b[2J\x7f", run.Cut, 70),
			Operation: "addPet", Intent: run.RefusalExpected, Mutation: `{"operator":"wrongType"}`,
		},
		{Method: "OPTIONS", Target: "*", Outcome: run.Failed, TimedOut: run.ForReply, Reason: "gave up"},
		{Method: "GET", Target: "/", Outcome: run.Malformed, Ending: run.BrokeOff, Status: 500, Reply: message("", run.Cut, 9)},
		{Method: "GET", Target: "/", Outcome: run.Answered, Status: 500, Reply: message("", run.NotRecorded, 9)},
	}
}

func TestHARHasOnlyAbsoluteURLsAndItsOwnMembers(t *testing.T) {
	var text bytes.Buffer
	if err := export.Write(&text, "har", trafficOf(odd()...)); err != nil {
		t.Fatal(err)
	}
	var har struct {
		Log struct {
			Entries []struct {
				Request struct {
					URL      string
					PostData map[string]string
				}
			}
		}
	}
	if err := json.Unmarshal(text.Bytes(), &har); err != nil {
		t.Fatal(err)
	}
	want := "[{{http://localhost/a%20b?x=%25zz%23%C3%A9 map[_encoding:base64 mimeType: text:AP8=]}} " +
		"{{http://unknown.invalid/* map[]}} {{http://unknown.invalid/ map[]}} {{http://unknown.invalid/ map[]}}]"
	if got := fmt.Sprint(har.Log.Entries); got != want {
		t.Error(got)
	}
}

func TestAnExportImportsAsItWas(t *testing.T) {
	for _, format := range []string{"har", "ndjson"} {
		t.Run(format, func(t *testing.T) { checkImport(t, format) })
	}
}

func checkImport(t *testing.T, format string) {
	var har bytes.Buffer
	if err := export.Write(&har, format, trafficOf(odd()...)); err != nil {
		t.Fatal(err)
	}
	path, dir := filepath.Join(t.TempDir(), "odd.har"), filepath.Join(t.TempDir(), "run")
	if err := os.WriteFile(path, har.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if summary, err := importer.Import(t.Context(), []string{path}, dir, importer.Options{}); err != nil || summary.Stored != 4 {
		t.Fatalf("%+v, %v", summary, err)
	}
	stored, err := run.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stored.Close() }()
	for got, err := range stored.All() {
		if err != nil {
			t.Fatal(err)
		}
		want := odd()[got.Seq-1]
		if want.Seq, want.Caller = got.Seq, got.Caller; fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestEveryFormatIsPrintableAndInOrder(t *testing.T) {
	exchanges := odd()
	for i := range 1000 {
		exchanges = append(exchanges, &run.Exchange{Method: "GET", Target: fmt.Sprint("/n", i, ".")})
	}
	for format, before := range map[string]int{"har": 5, "ndjson": 4, "curl": 4} {
		var out strings.Builder
		if err := export.Write(&out, format, trafficOf(exchanges...)); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(out.String(), "\n")
		for i, line := range lines[before : before+1000] {
			if !strings.Contains(line, fmt.Sprint("/n", i, ".")) {
				t.Fatalf("%s: line %d is %s", format, i, line)
			}
		}
		if !escape.Printable(strings.Join(lines, "")) {
			t.Errorf("%s has a control", format)
		}
	}
}

func TestAFailureOnEitherSideEndsTheExport(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	endless := export.Traffic{Exchanges: func(yield func(*run.Exchange, error) bool) {
		for x := odd()[0]; yield(x, nil); {
		}
	}}
	if err := export.Write(closed, "ndjson", endless); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
	damaged := export.Traffic{Exchanges: func(yield func(*run.Exchange, error) bool) { yield(nil, io.ErrUnexpectedEOF) }}
	if err := export.Write(io.Discard, "har", damaged); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}
