package importer

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

func readRESTgym(s *session, in *stream) error {
	db, err := s.openDatabase(in)
	if err != nil {
		return err
	}
	s.summary.Source.Creator, s.summary.Source.Incomplete = "RESTgym", true
	s.gap("RESTgym leaves out requests with no reply, exchanges that are not UTF-8, and up to 99 at the end.",
		"It times the start of a reply, not its end, and does not record the scheme.")
	if err := s.readRESTgymCoverage(in, db); err != nil {
		return err
	}
	if err := s.attachBeside(in, "time-budget.txt", slices.Clone); err != nil {
		return err
	}
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(in.origin), name))
		return err == nil
	}
	s.writer.CutShort = s.writer.CutShort || in.origin != Stdin && exists("started.txt") && !exists("completed.txt")
	return s.readRows(db, "restgym.sql", true, readRESTgymRow)
}

func readRESTgymRow(b *batch, r row) string {
	x := b.begin()
	x.SentAt = epochTime(r.number(1))
	setEnd(x, epochTime(r.number(2)))
	x.Method, x.Target = r.text(4), r.text(5)
	if x.Method == "" {
		return noMethod
	}
	if x.Target == "" {
		return noURL
	}
	for i, m := range [...]*run.Message{&x.Request, &x.Reply} {
		headers, body := 6+2*i, 7+2*i
		readRESTgymHeaders(b, m, r.text(headers))
		if r.isNull(body) {
			continue
		}
		f := framingOf(m.Headers)
		// The proxy stores no bytes for a body that it streamed.
		if f.setDecoded(m, []byte(r.text(body))); len(m.Body) == 0 && f.plainLength() > 0 && (i == 0 || x.Method != "HEAD" && r.number(3) != 304) {
			m.BodyState, m.FullLength = run.NotRecorded, f.length
		}
	}
	b.setOriginFromHost(x)
	return setStatus(x, int64(r.number(3)))
}

var (
	// pythonHeaders begins what forks of RESTgym store: Python's text for a dict, or for mitmproxy's own list.
	pythonHeaders = regexp.MustCompile(`^(\{['"]|Headers\[\()`)
	pythonString  = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)
)

// readRESTgymHeaders leaves headers in any form that it does not know as not recorded.
func readRESTgymHeaders(b *batch, m *run.Message, text string) {
	if !pythonHeaders.MatchString(text) {
		if areHeaderLines(run.Headers(text)) {
			m.Headers, m.HeadersState = []byte(text), run.Whole
		}
		return
	}
	var headers run.Headers
	for pair := range slices.Chunk(pythonString.FindAllString(text, -1), 2) {
		if len(pair) < 2 {
			return
		}
		name, isName := b.unquote([]byte(pair[0]))
		value, isValue := b.unquote([]byte(pair[1]))
		if !isName || !isValue {
			return
		}
		headers = run.AppendHeader(headers, name, value)
	}
	if strings.HasSuffix(text, "}") || strings.HasSuffix(text, "]") {
		m.Headers, m.HeadersState = headers, run.Whole
	}
}

// areHeaderLines is true of what RESTgym itself stores. A fuzzer's header may be odd, so the first one decides.
func areHeaderLines(headers run.Headers) bool {
	for name, value := range headers.All() {
		return value != nil && !bytes.ContainsAny(name, ` "'{[(`)
	}
	return false
}
