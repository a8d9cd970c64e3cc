package importer

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestRatioLimit(t *testing.T) {
	usual := ratioFrom
	ratioFrom = 1 << 20
	t.Cleanup(func() { ratioFrom = usual })
	packed := func(text string) string {
		return compressed(text, func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z })
	}
	const entry = `{"request":{"method":"GET","url":"/a"},"response":{"status":200,"content":{"text":"%s"}}}`
	same := fmt.Sprintf(entry, strings.Repeat("pet,", 10_000))
	if got := mustImport(t, file(t, packed(`{"log":{"entries":[`+strings.Repeat(same+",", 99)+same+"]}}"))); got.Stored != 100 {
		t.Errorf("one exchange 100 times gave %d", got.Stored)
	}
	// A zstd frame whose blocks are each 128 KiB of spaces, and which would fail at its end.
	blank := "\x28\xB5\x2F\xFD\x00\x38" + strings.Repeat("\x02\x00\x10 ", 1000)
	for _, start := range []string{`{"log":{"entries":[` + fmt.Sprintf(entry, "") + ",", `{"log":{"entries":[]}}`, "SQLite format 3\x00"} {
		if _, err := tryImport(t, Options{Partial: true}, file(t, packed(start)+blank)); err == nil || !strings.Contains(err.Error(), "over 20000 times its size") {
			t.Errorf("%.20q: %v", start, err)
		}
	}
}

func TestPartialImportSaysWhatMayBeAltered(t *testing.T) {
	rows := wfdSample + strings.Repeat("200,/a,GET\n", 50_000)
	whole, garbled := gzipped(rows), gzipped(wfdSample+"oops\n"+rows)
	wrongSum := func(packed string) string { return packed[:len(packed)-8] + "12345678" }
	for name, c := range map[string]struct {
		content string
		altered bool
	}{
		"a wrong checksum":              {wrongSum(whole), true},
		"a flaw long before a checksum": {wrongSum(garbled), true},
		"a flaw that was compressed":    {garbled, false},
		"a cut":                         {whole[:len(whole)-20], false},
	} {
		got, err := tryImport(t, Options{Partial: true}, file(t, c.content))
		if err != nil || strings.Contains(fmt.Sprint(got.Source.Gaps), "may be altered") != c.altered {
			t.Errorf("%s: %q, %v", name, got.Source.Gaps, err)
		}
	}
}
