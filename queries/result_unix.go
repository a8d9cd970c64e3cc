//go:build unix

package queries

import (
	"io"
	"os"
	"syscall"
)

// openResult makes a pipe at path for DuckDB to write a result to. The reader meets its end only after
// written is called.
func openResult(path string) (result io.ReadCloser, written func(), err error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, nil, err
	}
	// Holding the pipe open for writing keeps the reader from meeting its end before DuckDB starts.
	held, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	in, err := os.Open(path)
	if err != nil {
		_ = held.Close()
		return nil, nil, err
	}
	return in, func() { _ = held.Close() }, nil
}
