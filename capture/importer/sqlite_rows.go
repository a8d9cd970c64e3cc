package importer

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"math"
)

//go:embed sql
var queries embed.FS

// row holds the cells of one row as the driver gives them. SQLite lets any column hold any type.
type row []any

func (r row) isNull(column int) bool { return r[column] == nil }

// number is 0 unless the cell holds a number.
func (r row) number(column int) float64 {
	switch n := r[column].(type) {
	case int64:
		return float64(n)
	case float64:
		return n
	}
	return 0
}

// text is empty unless the cell holds text.
func (r row) text(column int) string {
	text, _ := r[column].(string)
	return text
}

// size is about how much memory the row takes once it is an exchange.
func (r row) size() int {
	size := 512
	for column := range r {
		size += len(r.text(column))
	}
	return size
}

func (db *database) query(name string) (*sql.Rows, error) {
	text, err := queries.ReadFile("sql/" + name)
	if err != nil {
		return nil, err
	}
	return db.conn.QueryContext(db.ctx, string(text))
}

// nextRow is nil after the last row.
func nextRow(rows *sql.Rows) (row, error) {
	if !rows.Next() {
		return nil, rows.Err()
	}
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	cells := make(row, len(names))
	pointers := make([]any, len(names))
	for i := range cells {
		pointers[i] = &cells[i]
	}
	return cells, rows.Scan(pointers...)
}

// all runs a query that has few rows.
func (db *database) all(name string) (all []row, err error) {
	rows, err := db.query(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for {
		next, err := nextRow(rows)
		if next == nil || err != nil {
			return all, err
		}
		all = append(all, next)
	}
}

// readRows stores a query's rows, whose first column is the row's number. SQLite reads a page that
// has been overwritten by another without a word, so no number may repeat, nor fall if they are rising.
func (s *session) readRows(db *database, name string, rising bool, read func(*batch, row) string) error {
	rows, err := db.query(name) //nolint:rowserrcheck // nextRow checks it.
	if err != nil {
		return s.databaseDamage("its table of exchanges", err)
	}
	defer func() { _ = rows.Close() }()

	// An error in reading is reported at the end, once the rows before it are counted.
	var broken error
	fill := func(b *batch) (bool, error) {
		b.rows, b.size = nil, 0
		for b.size < batchSize {
			var next row
			next, broken = nextRow(rows)
			if next == nil || broken != nil {
				return false, nil //nolint:nilerr // It is kept in broken.
			}
			b.rows = append(b.rows, next)
			b.size += next.size()
		}
		return true, nil
	}
	parse := func(b *batch) {
		for _, r := range b.rows {
			b.settle(0, read(b, r))
		}
	}
	var done int64
	previous := math.Inf(-1)
	drain := func(b *batch) (bool, error) {
		for _, r := range b.rows {
			number := r.number(0)
			if number == previous || rising && number < previous {
				place := fmt.Sprintf("after row %.0f", previous)
				return true, s.databaseDamage(place, errors.New("its rows are out of order"))
			}
			previous = number
		}
		done += b.records
		s.progress(0)
		place := func(record int64, _ int) string { return fmt.Sprintf("row %.0f", b.rows[record].number(0)) }
		return false, s.storeBatch(b, nil, place)
	}
	if err := s.pipeline(parsers(), fill, parse, drain); err != nil {
		return err
	}
	if broken != nil {
		return s.databaseDamage("after "+count(done, "row", "rows"), broken)
	}
	if db.logDamaged {
		place := fmt.Sprintf("at or after byte %d of its -wal file", db.lostFrom)
		return s.damage(place, "the log is damaged, which hides the rows written after that")
	}
	return nil
}
