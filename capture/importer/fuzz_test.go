package importer

import (
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

// fuzzParser checks that a parser neither panics nor writes to its input, and that it accounts for
// each entry and places each flaw inside the text.
func fuzzParser(f *testing.F, seed string, parse func(*batch)) {
	f.Add(seed, true)
	f.Add(seed[:len(seed)/2], false)
	f.Fuzz(func(t *testing.T, text string, last bool) {
		b := &batch{data: []byte(text), last: last}
		b.reset()
		parse(b)
		sniff(b.data)
		if string(b.data) != text || b.flaw != "" && b.flawAt > len(text) || b.used > len(text) {
			t.Fatalf("flaw %q at %d, %d used, or the text has changed", b.flaw, b.flawAt, b.used)
		}
		if kept := int64(len(b.entries) + len(b.skips)); b.flaw == "" && kept < b.records {
			t.Fatalf("%d entries, of which %d are stored or skipped", b.records, kept)
		}
	})
}

func after(text, marker string) string { return text[strings.Index(text, marker)+len(marker):] }

func elements(read func(*batch, *run.Exchange) string) func(*batch) {
	return func(b *batch) { parseElements(b, read) }
}

func FuzzHAR(f *testing.F) {
	fuzzParser(f, after(harSample, "[\n"), func(b *batch) {
		dialect := len(b.data)
		parseElements(b, harDialect{schemathesis: dialect&1 != 0, mitmproxy: dialect&2 != 0, browser: dialect&4 != 0}.readEntry)
	})
}

func FuzzRESTest(f *testing.F) { fuzzParser(f, interactionSample+"]", elements(readInteraction)) }
func FuzzNewman(f *testing.F)  { fuzzParser(f, after(newmanSample, "[\n"), elements(readExecution)) }
func FuzzCATS(f *testing.F)    { fuzzParser(f, catsSample+"]", elements(readCATSTest)) }
func FuzzNDJSON(f *testing.F) {
	fuzzParser(f, ndjsonSample, func(b *batch) { parseLines(b, readEvent) })
}
func FuzzVCR(f *testing.F) {
	fuzzParser(f, after(vcrSample, vcrList), func(b *batch) { parseVCR(b, true) })
}
func FuzzFlows(f *testing.F)   { fuzzParser(f, flowsSample, parseFlows) }
func FuzzRESTler(f *testing.F) { fuzzParser(f, restlerSample, parseRESTlerLog) }
func FuzzWFD(f *testing.F)     { fuzzParser(f, wfdSample, func(b *batch) { parseWFD(b, ',') }) }
func FuzzTrace(f *testing.F) {
	fuzzParser(f, traceSample, func(b *batch) { parseLines(b, readTraceLine) })
}

// FuzzImport covers what lies around the parsers: detection, outlines and batches.
func FuzzImport(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := tryImport(t, Options{Stdin: strings.NewReader(text)}, Stdin); err == nil && got.Stored != int64(len(got.exchanges)) {
			t.Fatalf("%d exchanges were announced and %d stored", got.Stored, len(got.exchanges))
		}
	})
}
