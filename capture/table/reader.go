package table

import (
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// Reader reads one Parquet file. Different row groups may be read at the same time.
type Reader[R any] struct {
	file *file.Reader
	// columns are those that were asked for and that the file has.
	columns []Column[R]
}

// largestPage is above any value that rejudge stores. Arrow's own limits are not.
const largestPage = 1 << 30

// Open opens a file to read the given columns, which it finds by name. A column that the file lacks
// is NULL in every row.
func Open[R any](path string, columns []Column[R]) (*Reader[R], error) {
	properties := parquet.NewReaderProperties(recycler{})
	properties.MaxCompressedPageSize = largestPage
	properties.MaxUncompressedPageSize = largestPage
	f, err := file.OpenParquetFile(path, false, file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	r := &Reader[R]{file: f}
	stored := f.MetaData().Schema
	for _, c := range columns {
		index := stored.ColumnIndexByName(c.Name)
		if index < 0 {
			continue
		}
		if !c.fits(stored.Column(index)) {
			_ = f.Close()
			return nil, fmt.Errorf("its column %q is not an optional %s", c.Name, c.SQLType)
		}
		r.columns = append(r.columns, c)
	}
	return r, nil
}

func (c *Column[R]) fits(stored *schema.Column) bool {
	optional := stored.MaxDefinitionLevel() == present && stored.MaxRepetitionLevel() == 0
	return optional && stored.PhysicalType() == c.physical
}

// Close closes the file.
func (r *Reader[R]) Close() error { return r.file.Close() }

// Groups returns the number of rows in each row group.
func (r *Reader[R]) Groups() []int64 {
	rows := make([]int64, r.file.NumRowGroups())
	for i := range rows {
		rows[i] = r.file.MetaData().RowGroups[i].NumRows
	}
	return rows
}

// All yields every row in order. Each lasts until the next. While one row group is in use, another
// goroutine decompresses the next.
func (r *Reader[R]) All() iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		scans := make(chan *scan[R])
		var stopped atomic.Bool
		go func() {
			defer close(scans)
			for group := 0; group < r.file.NumRowGroups() && !stopped.Load(); group++ {
				scans <- r.newScan(group)
			}
		}()
		// The file may be closed only once that goroutine has ended.
		defer func() {
			stopped.Store(true)
			for unused := range scans {
				unused.close()
			}
		}()
		for group := range r.file.NumRowGroups() {
			if !(<-scans).finish(r.whole(group), yield) {
				return
			}
		}
	}
}

// Rows yields the rows of one row group. Each lasts until the next.
func (r *Reader[R]) Rows(group int) iter.Seq2[*R, error] { return r.Ranges(group, r.whole(group)) }

// Range is the rows of a group at the positions From to just before To.
type Range struct{ From, To int }

func (r *Reader[R]) whole(group int) []Range {
	return []Range{{0, int(r.file.MetaData().RowGroups[group].NumRows)}}
}

// Ranges is Rows for only some of them, which must be in order.
func (r *Reader[R]) Ranges(group int, ranges []Range) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) { r.newScan(group).finish(ranges, yield) }
}
