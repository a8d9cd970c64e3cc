package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

type sample struct {
	text, raw     string
	body          []byte
	number, small int64
}

func sampleColumns() []Column[sample] {
	return []Column[sample]{
		Text("text", func(s *sample) *string { return &s.text }),
		Raw("raw", func(s *sample) *string { return &s.raw }),
		Bytes("body", func(s *sample) ([]byte, bool) { return s.body, s.body != nil }, func(s *sample, v []byte) { s.body = v }),
		Int64("number", func(s *sample) (int64, bool) { return s.number, s.number != 0 }, func(s *sample, v int64) { s.number = v }),
		Int32("small", func(s *sample) (int64, bool) { return s.small, s.small != 0 }, func(s *sample, v int64) { s.small = v }),
	}
}

// sampleGroups have no, few and many distinct values, with and without NULL, empty bodies and broken UTF-8.
func sampleGroups() (groups [][]sample) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, most := range []int{1, 9, 200, 20_000} {
		for _, distinct := range []int{1, 2, 30, 1025, 3, 1 << 30, 5} {
			rows := make([]sample, 1+random.IntN(most))
			for i := range rows {
				if n := random.IntN(distinct); n > 0 {
					word := fmt.Sprint("w", n, strings.Repeat("\xff", n/4%2*(distinct%2)))
					rows[i] = sample{word, word, []byte(word)[:min(n-1, len(word))], int64(n-2) << (distinct % 34 * 2), int64(3 - n)}
				}
			}
			groups = append(groups, rows)
		}
	}
	return groups
}

func (s sample) stored() sample {
	s.text = strings.ToValidUTF8(s.text, "\uFFFD")
	return s
}

// written uses one Group for all, as the store does.
func written(t *testing.T, columns []Column[sample], packing Packing, groups [][]sample) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := NewWriter(&out, columns, packing)
	must(t, err)
	group := NewGroup(columns)
	for _, rows := range groups {
		for i := range rows {
			group.Add(&rows[i])
		}
		must(t, w.Write(group))
		group.Reset()
	}
	must(t, w.Close())
	return out.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t *testing.T, data []byte) *Reader[sample] {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table.parquet")
	must(t, os.WriteFile(path, data, 0o600))
	r, err := Open(path, sampleColumns())
	must(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func compareRows(t *testing.T, group int, rows iter.Seq2[*sample, error], want []sample) {
	t.Helper()
	for got, err := range rows {
		if err != nil || !reflect.DeepEqual(*got, want[0].stored()) {
			t.Fatalf("group %d: got %v, %v; want %v", group, got, err, want[0])
		}
		want = want[1:]
	}
	if len(want) > 0 {
		t.Fatalf("group %d lost %d rows", group, len(want))
	}
}

func compareFile(t *testing.T, data []byte, want [][]sample) {
	t.Helper()
	r := opened(t, data)
	for group, rows := range want {
		compareRows(t, group, r.Rows(group), rows)
	}
}

func TestRowsComeBackAsWritten(t *testing.T) {
	for _, packing := range []Packing{Small, Quick} {
		compareFile(t, written(t, sampleColumns(), packing, sampleGroups()), sampleGroups())
	}
}

func TestAllGivesEveryGroupAndCanBeLeftAtAnyRow(t *testing.T) {
	groups := sampleGroups()[:14]
	r := opened(t, written(t, sampleColumns(), Quick, groups))
	want := slices.Concat(groups...)
	for count := 1; count <= len(want); count++ {
		first := func(yield func(*sample, error) bool) {
			left := count
			for row, err := range r.All() {
				left--
				if !yield(row, err) || left == 0 {
					return
				}
			}
		}
		compareRows(t, 0, first, want[:count])
	}
}

func TestRangesAreTheSameRows(t *testing.T) {
	groups, random := sampleGroups(), rand.New(rand.NewPCG(3, 4))
	r := opened(t, written(t, sampleColumns(), Small, groups))
	for group, rows := range groups {
		var ranges []Range
		var want []sample
		for at := random.IntN(3); at < len(rows); at += random.IntN(200) {
			s := Range{at, min(len(rows), at+1+random.IntN(99))}
			ranges, want, at = append(ranges, s), append(want, rows[s.From:s.To]...), s.To
		}
		compareRows(t, group, r.Ranges(group, ranges), want)
	}
}

func TestTheBytesDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := written(t, sampleColumns(), Small, sampleGroups())
	runtime.GOMAXPROCS(8)
	if got := written(t, sampleColumns(), Small, sampleGroups()); !bytes.Equal(got, want) {
		t.Error("one core and eight wrote different files")
	}
}

func TestAColumnThatTheFileLacksIsNull(t *testing.T) {
	full := sample{"a", "b", []byte("c"), 4, 5}
	data := written(t, sampleColumns()[1:4], Small, [][]sample{{full, full}})
	want := sample{raw: "b", body: []byte("c"), number: 4}
	compareFile(t, data, [][]sample{{want, want}})
}

func TestADamagedPageNeverPanics(t *testing.T) {
	sound := written(t, sampleColumns(), Quick, sampleGroups()[16:19])
	pages := len(sound) - 8 - int(binary.LittleEndian.Uint32(sound[len(sound)-8:]))
	random := rand.New(rand.NewPCG(5, 6))
	refused := 0
	for range 200 {
		damaged := bytes.Clone(sound)
		damaged[4+random.IntN(pages-4)] ^= 1 << random.IntN(8)
		r := opened(t, damaged)
		for group := range r.Groups() {
			for _, err := range r.Rows(group) {
				if err != nil {
					refused++
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no damage gave an error")
	}
}

// cells is a column as Arrow's own reader and writer take it.
type cells[V any] struct {
	values  []V
	defined []int16
}

func cellsOf[V any](rows []sample, get func(sample) (V, bool)) cells[V] {
	c := cells[V]{[]V{}, make([]int16, len(rows))}
	for i, row := range rows {
		if v, ok := get(row.stored()); ok {
			c.values, c.defined[i] = append(c.values, v), 1
		}
	}
	return c
}

func (c cells[V]) write(chunk file.ColumnChunkWriter) error {
	_, err := chunk.(interface {
		WriteBatch([]V, []int16, []int16) (int64, error)
	}).WriteBatch(c.values, c.defined, nil)
	return err
}

func (c cells[V]) areIn(chunk file.ColumnChunkReader) bool {
	got := cells[V]{make([]V, len(c.defined)), make([]int16, len(c.defined))}
	_, n, err := chunk.(interface {
		ReadBatch(int64, []V, []int16, []int16) (int64, int, error)
	}).ReadBatch(int64(len(c.defined)), got.values, got.defined, nil)
	got.values = got.values[:n]
	return err == nil && fmt.Sprint(got) == fmt.Sprint(c) && !chunk.HasNext()
}

type arrowColumn interface {
	write(file.ColumnChunkWriter) error
	areIn(file.ColumnChunkReader) bool
}

func forArrow(rows []sample) []arrowColumn {
	return []arrowColumn{
		cellsOf(rows, func(s sample) (parquet.ByteArray, bool) { return []byte(s.text), s.text != "" }),
		cellsOf(rows, func(s sample) (parquet.ByteArray, bool) { return []byte(s.raw), s.raw != "" }),
		cellsOf(rows, func(s sample) (parquet.ByteArray, bool) { return s.body, s.body != nil }),
		cellsOf(rows, func(s sample) (int64, bool) { return s.number, s.number != 0 }),
		cellsOf(rows, func(s sample) (int32, bool) { return int32(s.small), s.small != 0 }),
		cellsOf(rows, func(s sample) (bool, bool) { return s.small&1 == 1, s.number != 0 }),
	}
}

func TestArrowReadsWhatIsWritten(t *testing.T) {
	groups := sampleGroups()
	columns := append(sampleColumns(), Bool("odd", func(s *sample) (int64, bool) { return s.small & 1, s.number != 0 }))
	r, err := file.NewParquetReader(bytes.NewReader(written(t, columns, Small, groups)))
	must(t, err)
	for group, rows := range groups {
		for i, want := range forArrow(rows) {
			chunk, err := r.RowGroup(group).Column(i)
			if must(t, err); !want.areIn(chunk) {
				t.Errorf("group %d: Arrow finds other values in %s", group, columns[i].Name)
			}
		}
	}
}

// Runs have been stored with Arrow's column writer, which splits pages and gives up on a dictionary midway.
func TestWhatArrowWritesIsRead(t *testing.T) {
	groups, columns := sampleGroups(), sampleColumns()
	var fields schema.FieldList
	for _, c := range columns {
		fields = append(fields, schema.MustPrimitive(schema.NewPrimitiveNodeLogical(c.Name, parquet.Repetitions.Optional, c.logical, c.physical, -1, -1)))
	}
	var out bytes.Buffer
	w := file.NewParquetWriter(&out, schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)),
		file.WithWriterProps(parquet.NewWriterProperties(parquet.WithDataPageSize(700), parquet.WithBatchSize(77), parquet.WithDictionaryPageSizeLimit(3000))))
	for _, rows := range groups {
		group, err := w.AppendRowGroupChecked()
		must(t, err)
		for _, column := range forArrow(rows)[:len(columns)] {
			chunk, err := group.NextColumn()
			must(t, err)
			must(t, column.write(chunk))
		}
		must(t, group.Close())
	}
	must(t, w.Close())
	compareFile(t, out.Bytes(), groups)
}
