package queries

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// openResult returns a reader of the file that DuckDB will write at path. Windows has no pipes among its
// files, so reading begins only when written is called.
func openResult(path string) (result io.ReadCloser, written func(), err error) {
	in, out := io.Pipe()
	pass := func() {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			// The query has failed, and has its own error.
			err = nil
		} else if err == nil {
			_, err = io.Copy(out, file)
			_ = file.Close()
		}
		_ = out.CloseWithError(err)
	}
	return in, pass, nil
}
