package traffic

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Store writes n exchanges as a run, with the shape's document.
func (s Shape) Store(dir string, n int, seed uint64, labels map[string]string) error {
	document := &run.Document{Root: "openapi.json", Files: map[string][]byte{"openapi.json": s.Document()}}
	w, err := run.Create(dir, run.Options{Labels: labels, Document: document, Force: true})
	if err != nil {
		return err
	}
	masker := mask.New(mask.Options{})
	for x := range s.Exchanges(n, seed) {
		masked := *x
		masker.Exchange(&masked)
		if err := w.Add(&masked); err != nil {
			w.Abort()
			return err
		}
	}
	return w.Close(run.Source{Format: "capture", ClockStep: time.Microsecond, Credentials: masker.Credentials()})
}

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func encoded[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}

func pairs(h run.Headers) (list []pair) {
	for name, value := range h.All() {
		list = append(list, pair{string(name), string(value)})
	}
	return list
}

// WriteHAR writes exchanges as a HAR, with the members that real exporters write.
func WriteHAR(w io.Writer, exchanges iter.Seq[*run.Exchange]) error {
	out := bufio.NewWriterSize(w, 1<<20)
	_, err := out.WriteString(`{"log": {"version": "1.2", "creator": {"name": "generated", "version": "1"}, "entries": [`)
	separator := "\n"
	for x := range exchanges {
		query, post := []pair{}, ""
		if _, text, found := strings.Cut(x.Target, "?"); found {
			for parameter := range strings.SplitSeq(text, "&") {
				name, value, _ := strings.Cut(parameter, "=")
				value, _ = url.QueryUnescape(value)
				query = append(query, pair{name, value})
			}
		}
		if len(x.Request.Body) > 0 {
			post = fmt.Sprintf(`, "postData": {"mimeType": %q, "text": %s}`, x.Request.Headers.Get("Content-Type"), encoded(string(x.Request.Body)))
		}
		ms := x.Elapsed.Seconds() * 1000
		_, _ = fmt.Fprintf(out, `%s{"startedDateTime": %q, "time": %.3f, "request": {"method": %q, "url": %q, "httpVersion": "HTTP/1.1", "cookies": [], `+
			`"headers": %s, "queryString": %s, "headersSize": %d, "bodySize": %d%s}, "response": {"status": %d, "statusText": %q, "httpVersion": "HTTP/1.1", `+
			`"cookies": [], "headers": %s, "content": {"size": %d, "mimeType": %q, "text": %s}, "redirectURL": "", "headersSize": %d, "bodySize": %[14]d}, `+
			`"timings": {"send": 0, "wait": 0, "receive": %.3[3]f, "blocked": 0, "dns": 0, "connect": 0, "ssl": 0}, "cache": {}}`,
			separator, x.SentAt.Format("2006-01-02T15:04:05.000000+00:00"), ms, x.Method, x.URL(),
			encoded(pairs(x.Request.Headers)), encoded(query), len(x.Request.Headers), len(x.Request.Body), post, x.Status, x.StatusText,
			encoded(pairs(x.Reply.Headers)), len(x.Reply.Body), x.Reply.Headers.Get("Content-Type"), encoded(string(x.Reply.Body)), len(x.Reply.Headers))
		separator = ",\n"
	}
	_, _ = out.WriteString("\n]}}\n")
	return errors.Join(err, out.Flush())
}
