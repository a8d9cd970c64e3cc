package importer

import (
	"embed"
	"errors"
	"fmt"
	"io"

	"github.com/rejudge/rejudge/capture/importer/internal/sqlite"
)

//go:embed sql
var queries embed.FS

func (db *database) query(name string) (*sqlite.Query, error) {
	text, err := queries.ReadFile("sql/" + name)
	if err != nil {
		return nil, err
	}
	return db.conn.Query(string(text))
}

func (db *database) each(name string, visit func(sqlite.Row)) error {
	query, err := db.query(name)
	if err != nil {
		return err
	}
	defer query.Close()
	for rows := new(sqlite.Rows); err == nil; {
		err = query.Read(rows, 4<<10)
		for i := range rows.Len() {
			visit(rows.At(i))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readRows stores a query's rows, whose first column is the row's number.
func (s *session) readRows(db *database, name string, read func(b *batch, row sqlite.Row) string) error {
	query, err := db.query(name)
	if err != nil {
		return s.databaseDamage("its table of exchanges", err)
	}
	defer query.Close()
	var done int64
	// It is reported below, once the rows before it are counted.
	var broken error
	err = s.pipeline(parsers(), func(b *batch) (bool, error) {
		broken = query.Read(&b.rows, batchSize)
		b.size = b.rows.Size()
		return broken == nil, nil
	}, func(b *batch) {
		for i := range b.rows.Len() {
			b.settle(0, read(b, b.rows.At(i)))
		}
		s.maskEarly(b)
	}, func(b *batch) (bool, error) {
		done += b.records
		s.progress(0)
		return false, s.storeBatch(b, nil, func(record int64, _ int) string { return fmt.Sprintf("row %.0f", b.rows.At(int(record)).Number(0)) })
	})
	if err == nil && !errors.Is(broken, io.EOF) {
		return s.databaseDamage("after "+count(done, "row", "rows"), broken)
	}
	if err == nil && db.lostFrom > 0 {
		return s.damage(fmt.Sprintf("at or after byte %d of its -wal file", db.lostFrom), "the log is damaged, which hides the rows written after that")
	}
	return err
}
