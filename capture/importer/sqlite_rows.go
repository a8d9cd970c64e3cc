package importer

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"math"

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

// readRows stores a query's rows, whose first column is the row's number. SQLite reads a page that
// has been overwritten by another without a word, so no number may repeat, nor fall if they are rising.
func (s *session) readRows(db *database, name string, rising bool, read func(b *batch, row sqlite.Row) string) error {
	query, err := db.query(name)
	if err != nil {
		return s.databaseDamage("its table of exchanges", err)
	}
	defer query.Close()
	var done int64
	previous := math.Inf(-1)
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
		for i := range b.rows.Len() {
			number := b.rows.At(i).Number(0)
			if number == previous || rising && number < previous {
				return true, s.databaseDamage(fmt.Sprintf("after row %.0f", previous), errors.New("its rows are out of order"))
			}
			previous = number
		}
		done += b.records
		s.progress(0)
		return false, s.storeBatch(b, nil, func(record int64, _ int) string { return fmt.Sprintf("row %.0f", b.rows.At(int(record)).Number(0)) })
	})
	if err == nil && !errors.Is(broken, io.EOF) {
		return s.databaseDamage("after "+count(done, "row", "rows"), broken)
	}
	if err == nil && db.logDamaged {
		return s.damage(fmt.Sprintf("at or after byte %d of its -wal file", db.lostFrom), "the log is damaged, which hides the rows written after that")
	}
	return err
}
