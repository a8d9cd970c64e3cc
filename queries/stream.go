package queries

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Encoding is a form in which DuckDB writes a result.
type Encoding string

// Null stands for NULL in the CSV encoding, where every other value is quoted.
const Null = "\x01null\x01"

// The encodings. A Parquet row group is held in memory, so it is closed by size too.
const (
	CSV     Encoding = "FORMAT csv, HEADER false, FORCE_QUOTE *, NULLSTR '" + Null + "', " + isoTimes
	JSON    Encoding = "FORMAT json, ARRAY true, " + isoTimes
	Parquet Encoding = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE_BYTES '32MB'"

	isoTimes = "TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%S.%fZ'"
)

// Stream runs a statement and has consume read the result as it comes. The driver would hold the
// whole result in memory, so DuckDB writes it to a pipe.
func (d *DB) Stream(ctx context.Context, s Statement, arguments map[string]string, e Encoding, consume func([]Column, io.Reader) error) error {
	bound, err := d.bind(ctx, s, arguments)
	if err != nil {
		return err
	}
	columns, err := d.describe(ctx, s, bound)
	if err != nil {
		return err
	}
	path := filepath.Join(d.scratch, "result")
	defer func() { _ = os.Remove(path) }()
	in, written, err := openResult(path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()

	query := "FROM (" + s.SQL + "\n)"
	if len(bound) == 0 {
		query, bound = given, []any{query}
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() {
		_, err := d.conn.ExecContext(running, fmt.Sprintf("COPY (%s) TO %s (%s, USE_TMP_FILE false)", query, Literal(path), e), bound...)
		ended <- err
		written()
	}()
	result := &failingReader{in: in, ended: ended}
	if err = consume(columns, result); err != nil {
		stop()
	}
	_, _ = io.Copy(io.Discard, in)
	if err == nil {
		err = result.outcome()
	}
	return err
}

// failingReader ends with the query's error, if it has one, so that half a result never passes for a whole.
type failingReader struct {
	in    io.Reader
	ended chan error
	err   error
}

func (r *failingReader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if err == io.EOF && r.outcome() != nil {
		err = r.err
	}
	return n, err
}

func (r *failingReader) outcome() error {
	if r.ended != nil {
		r.err, r.ended = Placed(<-r.ended), nil
	}
	return r.err
}
