package importer

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/mattn/go-sqlite3" // It is the driver "sqlite3".

	"github.com/rejudge/rejudge/capture/internal/disk"
)

func isSQLite(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

// sniffDatabase tells the format from the statement that made its table, which is on the first
// page, or still only in the log.
func sniffDatabase(path string, head []byte) string {
	if log, err := os.Open(disk.RealPath(path) + "-wal"); err == nil {
		more, _ := io.ReadAll(io.LimitReader(log, 4*headSize))
		head = slices.Concat(head, more)
		_ = log.Close()
	}
	switch {
	case bytes.Contains(head, []byte("sent_at_nanos")):
		return restestName
	case bytes.Contains(head, []byte("response_status_code")):
		return restgymName
	}
	return databaseFiles[PlainName(filepath.Base(path))]
}

// database is a SQLite recording, open for reading.
type database struct {
	ctx    context.Context
	conn   *sql.Conn
	tables []string
	// logDamaged means that SQLite passes over committed rows, from the byte lostFrom of the -wal file on.
	logDamaged bool
	lostFrom   int64
}

// openDatabase never writes to the source. SQLite must write to replay a log or a journal, and can
// read only a plain file, so in those cases it is given a private copy.
func (s *session) openDatabase(in *stream) (*database, error) {
	if in.database != nil {
		return in.database, nil
	}
	if !isSQLite(in.peek(headSize)) {
		return nil, fmt.Errorf("%s is not a SQLite file", s.file)
	}
	in.isDatabase = true
	logs := logsOf(in.origin)
	if keepsLog := len(in.pending) > 18 && in.pending[18] == 2; keepsLog && !disk.IsFile(in.origin) {
		s.gap("It came through a pipe, so any rows that are only in its -wal file are missing.")
	}
	pageSize, wholeSize := databaseSize(in.pending)
	path, options := disk.RealPath(in.path), "mode=ro&immutable=1"
	if in.path == "" || len(logs) > 0 {
		dir, err := os.MkdirTemp("", "rejudge-import-")
		if err != nil {
			return nil, s.noRoomForCopy(err)
		}
		// The copy holds the credentials. SQLite goes on reading files that have lost their names, so
		// from here on not even a kill leaves it behind. Windows removes only what has been closed.
		remove := func() { _ = os.RemoveAll(dir) }
		defer remove()
		in.closers = append(in.closers, remove)
		// The copy need not outlive a crash, so it is never forced to the disk.
		path, options = filepath.Join(disk.RealPath(dir), "copy"), "_sync=OFF"
		if err := s.copyDatabase(in, path, logs); err != nil {
			return nil, err
		}
	}
	// SQLite reads the missing end of a page as zeros, and a log may hold pages that the file lacks.
	if info, err := os.Stat(path); err == nil && len(logs) == 0 && (info.Size() < wholeSize || info.Size()%pageSize != 0) {
		return nil, s.damage(fmt.Sprint("byte ", info.Size()), cutShort)
	}
	conn, err := connect(in, path, options)
	if err != nil {
		return nil, s.databaseDamage("its first pages", err)
	}
	db := &database{ctx: s.ctx, conn: conn}
	tables, err := db.all("tables.sql")
	if err != nil {
		return nil, s.databaseDamage("its list of tables", err)
	}
	for _, table := range tables {
		db.tables = append(db.tables, table.text(0))
	}
	if logs["-wal"] != "" {
		if err := s.checkLog(db, path+"-wal", pageSize); err != nil {
			return nil, s.databaseDamage("its -wal file", err)
		}
	}
	in.database = db
	return db, nil
}

// connect opens the one connection to a database, which lasts until the stream is closed.
func connect(in *stream, path, options string) (*sql.Conn, error) {
	// SQLite wants a slash before a Windows drive letter too.
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	address := url.URL{Scheme: "file", Path: rooted, RawQuery: options}
	pool, err := sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, err
	}
	in.closers = append(in.closers, func() { _ = pool.Close() })
	conn, err := pool.Conn(in.ctx)
	if err != nil {
		return nil, err
	}
	in.closers = append(in.closers, func() { _ = conn.Close() })
	return conn, nil
}

// databaseSize reads the header. wholeSize is 0 if the header's count of pages is out of date.
func databaseSize(head []byte) (pageSize, wholeSize int64) {
	const headerSize = 100
	if len(head) < headerSize {
		return headerSize, headerSize
	}
	if pageSize = int64(binary.BigEndian.Uint16(head[16:])); pageSize < 512 {
		pageSize = 1 << 16
	}
	if bytes.Equal(head[24:28], head[92:96]) {
		wholeSize = pageSize * int64(binary.BigEndian.Uint32(head[28:]))
	}
	return pageSize, wholeSize
}

func (s *session) chooseDatabase(in *stream) error {
	db, err := s.openDatabase(in)
	switch {
	case err != nil:
		return err
	case slices.Contains(db.tables, "interaction"):
		s.format = mustFormat(restestName)
	case slices.Contains(db.tables, "interactions"):
		s.format = mustFormat(restgymName)
	case len(db.tables) == 0:
		return fmt.Errorf("%s has no tables; if it was copied without its -wal file, copy that too", s.file)
	default:
		return fmt.Errorf("%s is SQLite, but has neither RESTest's table interaction nor RESTgym's interactions", s.file)
	}
	return nil
}

func (s *session) databaseDamage(place string, err error) error {
	return s.damage(place, "the database is cut short or damaged, or has another layout ("+err.Error()+")")
}

// attachBeside stores a file that lies beside the recording, if there is one.
func (s *session) attachBeside(in *stream, name string, change func([]byte) []byte) error {
	if in.origin == Stdin || s.merges {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(filepath.Dir(in.origin), name))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if data = change(data); data == nil {
		return nil
	}
	return s.writer.Attach(name, data)
}
