// Package derived keeps what was worked out from a run, so that it is worked out once. A file's
// name holds a key of everything that it depends on and a checksum of its contents, so a stale,
// damaged or half-written file is never used, and any of them may be deleted at any time.
package derived

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/scratch"
)

// Folder is the name of the cache inside a run.
const Folder = "derived"

// Files of one name beyond the newest few are deleted, but only once they have lain unused for so
// long that no other process can still be reading them.
const (
	keptPerName = 8
	keptUnused  = time.Hour
)

// Cache is one run's derived files.
type Cache struct {
	// Dir is where new files go.
	Dir string
	// inherited is the cache inside a run that cannot be written.
	inherited string
}

// Open finds a place that can be written: inside the run, else in the user's cache folder under
// the run's hash, else the temporary folder.
func Open(runDir, runHash, temporary string) *Cache {
	own := filepath.Join(runDir, Folder)
	if writable(own) {
		return &Cache{Dir: own}
	}
	if home, err := os.UserCacheDir(); err == nil && writable(filepath.Join(home, "rejudge", runHash)) {
		return &Cache{Dir: filepath.Join(home, "rejudge", runHash), inherited: own}
	}
	return &Cache{Dir: temporary, inherited: own}
}

func writable(dir string) bool {
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	probe, err := scratch.New(dir)
	if err != nil {
		return false
	}
	// A full disk may still take an empty file.
	err = os.WriteFile(filepath.Join(probe.Path, "probe"), []byte{0}, 0o600)
	return errors.Join(err, probe.Remove()) == nil
}

// Restore makes the folder again if it has been deleted, and reports whether it did.
func (c *Cache) Restore() bool { return os.Mkdir(c.Dir, 0o700) == nil }

// Key hashes what a file depends on, together with the program that makes it.
func Key(parts ...string) string {
	sum := sha256.New()
	for _, part := range append(parts, build()) {
		_, _ = fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// build tells this program from any other. Go writes a hash of the whole build near the start of
// the file; a version number would not change while a rule or the validator is being edited.
var build = sync.OnceValue(func() string {
	start := make([]byte, 64<<10)
	path, _ := os.Executable()
	in, err := os.Open(path)
	if err != nil {
		return time.Now().String()
	}
	defer func() { _ = in.Close() }()
	n, _ := io.ReadFull(in, start)
	size, _ := in.Seek(0, io.SeekEnd)
	return fmt.Sprint(xxh3.Hash128(start[:n]), size)
})

// Find returns the sound file of that name and key, if there is one. A name is like "facts.parquet".
func (c *Cache) Find(name, key string) (string, bool) {
	stem, extension, _ := strings.Cut(name, ".")
	for _, path := range slices.Concat(list(c.Dir, stem+"-"+key+"-"), list(c.inherited, stem+"-"+key+"-")) {
		if sum, err := checksum(path); err == nil && strings.HasSuffix(path, "-"+sum+"."+extension) {
			_ = os.Chtimes(path, time.Time{}, time.Now())
			return path, true
		}
	}
	return "", false
}

// Make has write fill a file, and only then gives the file its name.
func (c *Cache) Make(name, key string, write func(path string) error) (string, error) {
	folder, err := scratch.New(c.Dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = folder.Remove() }()
	pending := filepath.Join(folder.Path, name)
	if err := os.WriteFile(pending, nil, 0o600); err != nil {
		return "", err
	}
	if err := write(pending); err != nil {
		return "", err
	}
	sum, err := checksum(pending)
	if err != nil {
		return "", err
	}
	stem, extension, _ := strings.Cut(name, ".")
	path := filepath.Join(c.Dir, stem+"-"+key+"-"+sum+"."+extension)
	evict(list(c.Dir, stem+"-"), keptPerName-1)
	return path, os.Rename(pending, path)
}

// Load reads a value that Store kept.
func Load[T any](c *Cache, name, key string) (value T, found bool) {
	path, found := c.Find(name+".gob", key)
	if !found {
		return value, false
	}
	data, err := os.ReadFile(path)
	found = err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&value) == nil
	return value, found
}

// Store keeps a value. Mind that gob reads an empty list, and a pointer to a zero, back as nil.
func Store[T any](c *Cache, name, key string, value T) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	_, err := c.Make(name+".gob", key, func(path string) error { return os.WriteFile(path, encoded.Bytes(), 0o600) })
	return err
}

// Value loads a value, or works it out and stores it.
func Value[T any](c *Cache, name, key string, derive func() (T, error)) (T, error) {
	if value, found := Load[T](c, name, key); found {
		return value, nil
	}
	value, err := derive()
	if err == nil {
		err = Store(c, name, key, value)
	}
	return value, err
}

func list(dir, prefix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func evict(paths []string, keep int) {
	used := map[string]time.Time{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			used[path] = info.ModTime()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return used[b].Compare(used[a]) })
	for _, path := range paths[min(keep, len(paths)):] {
		if time.Since(used[path]) > keptUnused {
			_ = os.Remove(path)
		}
	}
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

func checksum(path string) (string, error) {
	in, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = in.Close() }()
	sum, buffer := xxh3.New(), buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	// Bare, the file would copy itself through a small buffer of its own.
	_, err = io.CopyBuffer(sum, struct{ io.Reader }{in}, buffer[:])
	return hex.EncodeToString(sum.Sum(nil)), err
}

// Folders lists the folders that files may be found in.
func (c *Cache) Folders() []string {
	return slices.DeleteFunc([]string{c.Dir, c.inherited}, func(dir string) bool { return dir == "" })
}
