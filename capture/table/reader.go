package table

import (
	"fmt"
	"iter"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// Reader reads one Parquet file. Different row groups may be read at the same time.
type Reader[R any] struct {
	file    *file.Reader
	columns []Column[R]
	// idle holds the readings that no row group is using.
	idle sync.Pool
}

// Open opens a file to read the given columns, which it finds by name.
func Open[R any](path string, columns []Column[R]) (*Reader[R], error) {
	f, err := file.OpenParquetFile(path, false, file.WithReadProps(parquet.NewReaderProperties(new(recycler))))
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		i := f.MetaData().Schema.ColumnIndexByName(c.Name)
		if i < 0 || !c.fits(f.MetaData().Schema.Column(i)) {
			_ = f.Close()
			return nil, fmt.Errorf("it has no %s column %q", c.SQLType, c.Name)
		}
	}
	return &Reader[R]{file: f, columns: columns}, nil
}

func (c Column[R]) fits(stored *schema.Column) bool {
	return stored.PhysicalType() == c.physical && stored.MaxDefinitionLevel() == 1 && stored.MaxRepetitionLevel() == 0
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

// reading is the working memory for one row group.
type reading[R any] struct {
	cursors []cursor[R]
	// rows are few enough to stay in the processor's nearest cache.
	rows [48]R
}

// Rows yields the rows of one row group. Each lasts until the next.
func (r *Reader[R]) Rows(group int) iter.Seq2[*R, error] {
	return r.Stretches(group, []Stretch{{0, int(r.file.MetaData().RowGroups[group].NumRows)}})
}

// Stretch is the rows of a group at the positions From to just before To.
type Stretch struct{ From, To int }

// Stretches is Rows for only some of them, which must be in order.
func (r *Reader[R]) Stretches(group int, stretches []Stretch) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		g, found := r.idle.Get().(*reading[R])
		if !found {
			g = new(reading[R])
			for _, c := range r.columns {
				g.cursors = append(g.cursors, c.newCursor())
			}
		}
		defer r.idle.Put(g)
		rowGroup := r.file.RowGroup(group)
		for i, c := range r.columns {
			pages, err := rowGroup.GetColumnPageReader(r.file.MetaData().Schema.ColumnIndexByName(c.Name))
			if err != nil {
				yield(nil, err)
				return
			}
			defer func() { _ = pages.Close() }()
			g.cursors[i].Begin(pages)
		}
		at := 0
		for _, s := range stretches {
			for at < s.To {
				rows, passed, err := g.next(s.From-at, s.To-at)
				if err != nil {
					yield(nil, err)
					return
				}
				for i := range rows {
					if !yield(&rows[i], nil) {
						return
					}
				}
				at += passed
			}
		}
	}
}

// next moves as far as every column can within its current page. It passes over unwanted rows if
// there are any, and otherwise reads rows a column at a time.
func (g *reading[R]) next(unwanted, most int) (rows []R, passed int, err error) {
	if passed = unwanted; unwanted <= 0 {
		passed = min(most, len(g.rows))
	}
	for _, c := range g.cursors {
		ready, err := c.Ready()
		if err != nil {
			return nil, 0, err
		}
		passed = min(passed, ready)
	}
	if unwanted > 0 {
		for _, c := range g.cursors {
			c.Skip(passed)
		}
		return nil, passed, nil
	}
	rows = g.rows[:passed]
	clear(rows)
	for _, c := range g.cursors {
		c.Give(rows)
	}
	return rows, passed, nil
}
