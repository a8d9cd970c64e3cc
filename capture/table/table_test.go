package table

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type sample struct {
	text, raw string
	body      []byte
	number    int64
}

func sampleColumns() []Column[sample] {
	return []Column[sample]{
		Text("text", func(s *sample) *string { return &s.text }),
		Raw("raw", func(s *sample) *string { return &s.raw }),
		Bytes("body", func(s *sample) ([]byte, bool) { return s.body, s.body != nil }, func(s *sample, v []byte) { s.body = v }),
		Int64("number", func(s *sample) (int64, bool) { return s.number, s.number != 0 }, func(s *sample, v int64) { s.number = v }),
	}
}

// The groups have no, few and many distinct values, with and without NULL and broken UTF-8, and
// share one Group, as they do in use.
func TestRowsComeBackAsWritten(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "table.parquet")
	for _, packing := range []Packing{Small, Quick} {
		var file bytes.Buffer
		w, err := NewWriter(&file, sampleColumns(), packing)
		if err != nil {
			t.Fatal(err)
		}
		var want [][]sample
		group := NewGroup(sampleColumns())
		for _, distinct := range []int{1, 2, 30, fewWords + 1, 3, 1 << 30, 5} {
			rows := make([]sample, 1+random.IntN(20_000))
			for i := range rows {
				if n := random.IntN(distinct); n > 0 {
					word := fmt.Sprint("w", n, strings.Repeat("\xff", n/4%2*(distinct%2)))
					rows[i] = sample{word, word, []byte(word), int64(n)}
				}
				group.Add(&rows[i])
			}
			if err := w.Write(group); err != nil {
				t.Fatal(err)
			}
			group.Reset()
			want = append(want, rows)
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		compareFile(t, path, want)
	}
}

func compareFile(t *testing.T, path string, want [][]sample) {
	t.Helper()
	r, err := Open(path, sampleColumns())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	for group, rows := range want {
		for got, err := range r.Rows(group) {
			if w := rows[0]; err != nil || got.text != strings.ToValidUTF8(w.text, "\uFFFD") || got.raw != w.raw || !bytes.Equal(got.body, w.body) || got.number != w.number {
				t.Fatalf("group %d: got %v, %v; want %v", group, got, err, w)
			}
			rows = rows[1:]
		}
		if len(rows) > 0 {
			t.Fatalf("group %d lost %d rows", group, len(rows))
		}
	}
}
