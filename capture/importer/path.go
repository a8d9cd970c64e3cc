package importer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// RealPath is the absolute path with its links followed, as far as it exists.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// IsFile reports whether path is a regular file. A look at the start of a pipe would use it up.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return path != Stdin && err == nil && info.Mode().IsRegular()
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	if path == Stdin {
		return false
	}
	// A bind mount, or a file system that ignores case, gives one folder two real paths.
	own, errOwn := os.Stat(path)
	other, errOther := os.Stat(dir)
	if errOwn == nil && errOther == nil && os.SameFile(own, other) {
		return true
	}
	relative, err := filepath.Rel(RealPath(dir), RealPath(path))
	return err == nil && filepath.IsLocal(relative)
}

// Forbidden is the error for a file or folder that the user may not read, and nil for any other.
func Forbidden(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return unreadable(path, err)
	} else if err == nil {
		_ = file.Close()
	}
	return nil
}

func unreadable(path string, err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s does not exist", path)
	}
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s cannot be read: %w", path, err)
}

// eachName gives the names in a folder, in no order and without holding them all, until more is false.
func eachName(dir string, more func(name string) bool) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	for {
		names, err := folder.Readdirnames(1024)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, name := range names {
			if !more(name) {
				return nil
			}
		}
	}
}
