package table

import (
	"fmt"
	"iter"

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

// Rows yields the rows of one row group. Each lasts until the next.
func (r *Reader[R]) Rows(group int) iter.Seq2[*R, error] {
	return r.Ranges(group, []Range{{0, int(r.file.MetaData().RowGroups[group].NumRows)}})
}

// Range is the rows of a group at the positions From to just before To.
type Range struct{ From, To int }

// Ranges is Rows for only some of them, which must be in order.
func (r *Reader[R]) Ranges(group int, ranges []Range) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		var s scan[R]
		rowGroup := r.file.RowGroup(group)
		for i, c := range r.columns {
			chunk, err := rowGroup.Column(r.file.MetaData().Schema.ColumnIndexByName(c.Name))
			if err != nil {
				yield(nil, err)
				return
			}
			defer func() { _ = chunk.Close() }()
			s.cursors = append(s.cursors, r.columns[i].newCursor(chunk))
		}
		for _, wanted := range ranges {
			for s.position < wanted.To {
				rows, err := s.next(wanted)
				if err != nil {
					yield(nil, err)
					return
				}
				for i := range rows {
					if !yield(&rows[i], nil) {
						return
					}
				}
			}
		}
	}
}

// scan moves the cursors of a row group in step.
type scan[R any] struct {
	cursors  []cursor[R]
	position int
	// rows are few enough to stay in the processor's nearest cache while each column is filled in.
	rows [48]R
}

// next returns the next few of the wanted rows.
func (s *scan[R]) next(wanted Range) ([]R, error) {
	for s.position < wanted.From {
		count, err := s.ready(wanted.From - s.position)
		if err != nil {
			return nil, err
		}
		for _, c := range s.cursors {
			c.Skip(count)
		}
		s.position += count
	}
	count, err := s.ready(min(wanted.To-s.position, len(s.rows)))
	if err != nil {
		return nil, err
	}
	rows := s.rows[:count]
	clear(rows)
	for _, c := range s.cursors {
		c.Give(rows)
	}
	s.position += count
	return rows, nil
}

// ready returns how many rows, up to most, every cursor can take.
func (s *scan[R]) ready(most int) (int, error) {
	for _, c := range s.cursors {
		count, err := c.Ready()
		if err != nil {
			return 0, err
		}
		most = min(most, count)
	}
	return most, nil
}
