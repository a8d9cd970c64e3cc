package importer

import (
	"bytes"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"io"
	"slices"
)

//go:embed sql
var queries embed.FS

func (db *database) query(name string) (driver.Rows, error) {
	text, err := queries.ReadFile("sql/" + name)
	if err != nil {
		return nil, err
	}
	return db.conn.Query(string(bytes.TrimSpace(text)), nil)
}

func (db *database) each(name string, visit func([]driver.Value)) error {
	rows, err := db.query(name)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for row := make([]driver.Value, len(rows.Columns())); ; visit(row) {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readRows stores a query's rows, whose first column names the row.
func (s *session) readRows(db *database, name string, read func(b *batch, row []driver.Value) string) error {
	rows, err := db.query(name)
	if err != nil {
		return s.databaseDamage("its table of exchanges", err)
	}
	defer func() { _ = rows.Close() }()
	width, done := len(rows.Columns()), int64(0)
	var broken error
	err = s.pipeline(func(b *batch) (bool, error) {
		b.cells = b.cells[:0]
		for b.size = 0; b.size < batchSize; b.size += 256 {
			b.cells = slices.Grow(b.cells, width)
			row := b.cells[len(b.cells):][:width]
			if broken = rows.Next(row); broken != nil {
				return false, nil //nolint:nilerr // Reported below, once the rows before it are counted.
			}
			b.cells = b.cells[:len(b.cells)+width]
			for _, cell := range row {
				b.size += len(cellBytes(cell))
			}
		}
		return true, nil
	}, func(b *batch) {
		for row := range slices.Chunk(b.cells, width) {
			b.settle(0, read(b, row))
		}
	}, func(b *batch) (bool, error) {
		done += b.records
		s.progress(0)
		return false, s.storeBatch(b, nil, func(record int64, _ int) string { return fmt.Sprint("row ", b.cells[int(record)*width]) })
	})
	if err == nil && !errors.Is(broken, io.EOF) {
		return s.databaseDamage("after "+count(done, "row", "rows"), broken)
	}
	if err == nil && db.lostFrom > 0 {
		return s.damage(fmt.Sprintf("at or after byte %d of its -wal file", db.lostFrom), "the log is damaged, which hides the rows written after that")
	}
	return err
}

// cellBytes is nil for NULL.
func cellBytes(cell driver.Value) []byte {
	value, _ := cell.([]byte)
	return value
}

func cellNumber(cell driver.Value) float64 {
	if whole, ok := cell.(int64); ok {
		return float64(whole)
	}
	value, _ := cell.(float64)
	return value
}
