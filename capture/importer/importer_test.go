package importer

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/rejudge/rejudge/capture/run"
)

type imported struct {
	Summary
	run       *run.Run
	exchanges []*run.Exchange
}

func tryImport(t *testing.T, o Options, paths ...string) (imported, error) {
	t.Helper()
	o.Run.Scratch = true
	dest := filepath.Join(t.TempDir(), "run")
	summary, err := Import(t.Context(), paths, dest, o)
	if err != nil {
		if left, _ := filepath.Glob(filepath.Join(filepath.Dir(dest), "*")); len(left) > 0 {
			t.Errorf("a failed import left %v", left)
		}
		return imported{}, err
	}
	got := imported{Summary: summary}
	if got.run, err = run.Open(dest); err != nil {
		t.Fatal(err)
	}
	for x, err := range got.run.All() {
		if err != nil {
			t.Fatal(err)
		}
		got.exchanges = append(got.exchanges, x.Clone())
	}
	return got, nil
}

func mustImport(t *testing.T, paths ...string) imported {
	t.Helper()
	got, err := tryImport(t, Options{}, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func file(t *testing.T, content string) string {
	return write(t, filepath.Join(t.TempDir(), "a récording #1?"), content)
}

// sketch says in one line what became of an exchange.
func sketch(x *run.Exchange) string {
	body := func(m *run.Message) string {
		if m.BodyState == run.NotRecorded {
			return "-"
		}
		return fmt.Sprintf("%s:%s", m.BodyState, m.Body)
	}
	return strings.Join(strings.Fields(fmt.Sprint(x.Method, " ", x.Target, " ", body(&x.Request), " > ", x.Status, " ", x.Outcome, " ", x.Ending, " ", x.TimedOut, " ", body(&x.Reply))), " ")
}

func (got imported) want(t *testing.T, sketches ...string) {
	t.Helper()
	var all []string
	for _, x := range got.exchanges {
		all = append(all, sketch(x))
	}
	for _, skip := range got.Skips {
		all = append(all, skip.String())
	}
	if !reflect.DeepEqual(all, sketches) {
		t.Errorf("got\n  %s\nwant\n  %s", strings.Join(all, "\n  "), strings.Join(sketches, "\n  "))
	}
}

func shrinkBatches(t *testing.T, size int) {
	usual := batchSize
	batchSize = size
	t.Cleanup(func() { batchSize = usual })
}

// samples has a small recording in each format that is one stream.
var samples = map[string]string{
	"har": harSample, "schemathesis-ndjson": ndjsonSample, "schemathesis-vcr": vcrSample, "mitmproxy": flowsSample, "newman": newmanSample,
	"restler": restlerSample, "restler-trace": traceSample, "cats": catsSample, "wfd": wfdSample,
	"proxy-log": proxyLogSample, "access-log": accessLogSample, "gateway-json": gatewaySample,
	"rejudge-ndjson": exportedLine(1),
}

func compressed(text string, open func(io.Writer) io.WriteCloser) string {
	var out bytes.Buffer
	w := open(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func gzipped(text string) string {
	return compressed(text, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, sample := range samples {
		clean := mustImport(t, file(t, sample))
		if clean.Source.Format != name || clean.Stored == 0 {
			t.Fatalf("%s was read as %+v", name, clean.Summary)
		}
		saved := map[string]string{
			"gzip": gzipped(sample[:10]) + gzipped(sample[10:]),
			"zlib": compressed(sample, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }),
			"zstd": compressed(sample, func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }),
		}
		if name != "mitmproxy" {
			saved["BOM"], saved["CRLF"] = "\uFEFF"+sample, strings.ReplaceAll(sample, "\n", "\r\n")
			saved["UTF-16"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved["CRLF"])
			saved["UTF-16 in gzip"] = gzipped(saved["UTF-16"])
		}
		for how, content := range saved {
			got, err := tryImport(t, Options{Stdin: strings.NewReader(content)}, Stdin)
			if err != nil || !reflect.DeepEqual(got.exchanges, clean.exchanges) {
				t.Errorf("%s, %s: other exchanges, or %v", name, how, err)
			}
		}
	}
}

func TestBatchesMakeNoDifference(t *testing.T) {
	for name, sample := range samples {
		// Only what lies past the head is cut into batches, so the entries are repeated beyond it.
		long := lengthen(name, sample)
		want := mustImport(t, file(t, long))
		for _, size := range []int{16, 333, 4096} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				shrinkBatches(t, size)
				got := mustImport(t, file(t, long))
				if !reflect.DeepEqual(got.exchanges, want.exchanges) || !reflect.DeepEqual(got.Skips, want.Skips) {
					t.Errorf("%d exchanges and %v, want %d and %v", got.Stored, got.Skips, want.Stored, want.Skips)
				}
			})
		}
	}
}

func lengthen(name, sample string) string {
	start, end, joint := 0, len(sample), ""
	switch name {
	case "har", "newman":
		start, end, joint = strings.Index(sample, "[\n")+2, strings.LastIndex(sample, "\n]"), ",\n"
	case "schemathesis-vcr":
		start = strings.Index(sample, "\n- ")
	case "wfd":
		start = strings.Index(sample, "\n") + 1
	}
	return sample[:start] + strings.Repeat(sample[start:end]+joint, 2*headSize/(end-start)) + sample[start:]
}

// A file may be cut anywhere. The import then fails and names the file, unless the cut falls between
// two entries of a format that has no ending; and what it stores is never a damaged exchange.
func TestEveryCut(t *testing.T) {
	for name, sample := range samples {
		whole := mustImport(t, file(t, sample))
		for cut := 0; cut < len(strings.TrimSpace(sample)); cut += 7 {
			got, err := tryImport(t, Options{Stdin: strings.NewReader(sample[:cut])}, Stdin)
			switch {
			case err != nil && !strings.HasPrefix(err.Error(), "standard input"):
				t.Errorf("%s cut at %d: %v", name, cut, err)
			case err == nil && (name == "har" || name == "newman" || name == "cats"):
				t.Errorf("%s cut at %d was accepted", name, cut)
			}
			for i, x := range got.exchanges {
				if sketch(x) != sketch(whole.exchanges[i]) && (x.Outcome != run.Failed || x.Target != whole.exchanges[i].Target) {
					t.Errorf("%s cut at %d gave %s", name, cut, sketch(x))
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	packed := gzipped(lengthen("har", harSample))
	for content, want := range map[string]string{
		"":                                 "is empty",
		"\uFEFF\n":                         "is empty",
		gzipped(gzipped(harSample)):        "compressed twice",
		"{\x00\"\x00l\x00":                 "UTF-16 with no byte order mark",
		"\x00\x00\x00\x00\x00":             "zero bytes",
		"\x37\x7F\x06\x82":                 "is the -wal file",
		"hello":                            "is not a recording",
		"openapi: 3.0.0\n":                 "is an OpenAPI document",
		`{"tool":{},"faultCatalogue":{}}`:  "is a report",
		`<?xml version="1.0"?>`:            "is XML",
		"PK\x03\x04rest":                   "is an archive",
		`{"log":{"version":"1.2"}}`:        "no list under log.entries",
		`{"log":{"entries":[]}}{"log":{}}`: "line 1, byte 22: more text follows",
		"{\"log\":{\"entries\":[{},\n{\"a\" 1}]}}":                 "entry 2 (line 2, byte 28): this is not JSON: a colon is missing",
		`{"log":{"entries":[{"a":` + strings.Repeat("[", 20_000):   "nest more than 10000 deep",
		packed[:len(packed)-20]:                                    "the compressed file is cut short",
		packed[:len(packed)-8] + "12345678":                        "the compressed data is damaged",
		strings.Replace(ndjsonSample, `"seed":1}}`, `"seed":1`, 1): "line 1, byte",
		strings.Replace(vcrSample, "  request:", "  request\n", 1): "interaction 1 (line 11,",
		flowsSample + "junk":                                       "flow 6 (line",
		"SQLite format 3\x00" + strings.Repeat("\x01", 200):        "byte 216: the file is cut short",
	} {
		if _, err := tryImport(t, Options{}, file(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", content, err, want)
		}
	}
}

func TestTheWrongFormatNamed(t *testing.T) {
	for name, sample := range samples {
		for _, from := range Formats() {
			if name == "gateway-json" && from == restlerTraceName {
				continue // Both may have a request line under "request".
			}
			if got, err := tryImport(t, Options{From: from}, file(t, sample)); (err == nil) != (from == name) {
				t.Errorf("%s read as %s: %d exchanges, %v", name, from, got.Stored, err)
			}
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	a, b := file(t, harSample), file(t, strings.Replace(harSample, "2027", "2028", 1))
	if one, both := mustImport(t, a), mustImport(t, a, b); both.Stored != 2*one.Stored {
		t.Errorf("%d and %d", one.Stored, both.Stored)
	}
	for want, paths := range map[string][]string{
		"named twice":       {a, a},
		"is a copy of " + a: {a, b, file(t, gzipped(harSample))},
		"a run of its own":  {a, file(t, vcrSample)},
	} {
		if _, err := tryImport(t, Options{}, paths...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInterruptionWhileInputIsSilent(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	silent, feed := io.Pipe()
	defer func() { _ = feed.Close() }()
	go func() {
		_, _ = io.WriteString(feed, lengthen("har", harSample)[:2*headSize-1000])
		cancel()
	}()
	dir := t.TempDir()
	_, err := Import(ctx, []string{Stdin}, filepath.Join(dir, "run"), Options{Stdin: silent})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("%v, leaving %v", err, left)
	}
}

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer func() { _ = os.RemoveAll(dir) }()
	har := `{"log": {"entries": [{"request": {"method": "GET", "url": "http://localhost/pets"}, "response": {"status": 500}}, {}]}}`
	summary, err := Import(context.Background(), []string{Stdin}, filepath.Join(dir, "run"), Options{Stdin: strings.NewReader(har)})
	fmt.Println(summary.Stored, summary.Skips, err)
	// Output: 1 [Skipped 1, no request: entry 2] <nil>
}
