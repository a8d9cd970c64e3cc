package importer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rejudge/rejudge/capture/internal/disk"
)

// catsNumber reads the name Test12.json, or Test12.json.gz.
func catsNumber(name string) (int64, bool) {
	name = PlainName(name)
	digits := strings.TrimSuffix(strings.TrimPrefix(name, "Test"), ".json")
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, err == nil && name == catsFile(number)
}

func catsFile(number int64) string { return "Test" + strconv.FormatInt(number, 10) + ".json" }

// readCATS reads a report folder, or one test's file.
func readCATS(s *session, in *stream) error {
	source := &s.summary.Source
	source.Creator = "CATS"
	source.Incomplete = true
	source.RepeatsDropped = true
	source.RedirectsHidden = true
	// Its HTTP client adds these to a request, and takes the last two from a reply that it decompresses.
	source.HeadersDropped = []string{"Host", "Connection", "Accept-Encoding", "Content-Encoding", "Content-Length"}
	s.gap("CATS writes no file for a test that it was told not to report, keeps one value of each header, and writes JSON bodies anew.",
		"It follows redirects, and records the first request with the last reply.")
	if in.origin != "" {
		return s.readEntries(in, layout{noun: "test", boundary: func([]byte) int { return 0 }, parse: func(b *batch) {
			parseLines(b, func(b *batch, offset int) { b.settle(offset, readCATSTest(b, b.begin())) })
		}})
	}
	numbers, err := catsNumbers(s.file)
	if err != nil {
		return disk.ReadError(s.file, err)
	}
	// Opening a file costs more than parsing it, so the workers do both. Files that are asked for together keep a disk busy.
	const filesPerBatch, readers, openAtOnce = 64, 4, 16
	dir, total, done := s.file, len(numbers), 0
	return s.pipeline(readers, func(b *batch) (bool, error) {
		n := min(filesPerBatch, len(numbers))
		b.numbers, numbers = numbers[:n], numbers[n:]
		return len(numbers) > 0, nil
	}, func(b *batch) {
		for numbers := range slices.Chunk(b.numbers, openAtOnce) {
			var files [openAtOnce]openedFile
			for i, number := range numbers {
				files[i] = openAhead(filepath.Join(dir, catsFile(number)))
			}
			for _, file := range files[:len(numbers)] {
				b.settle(0, readCATSFile(b, file))
			}
		}
	}, func(b *batch) (bool, error) {
		in.sum.Write(b.data)
		done += len(b.numbers)
		s.progress(float64(done) / float64(total))
		return false, s.storeBatch(b, nil, func(record int64, _ int) string { return catsFile(b.numbers[record]) })
	})
}

func catsNumbers(dir string) (numbers []int64, err error) {
	err = disk.EachName(dir, func(name string) bool {
		if number, ok := catsNumber(name); ok {
			numbers = append(numbers, number)
		}
		return true
	})
	slices.Sort(numbers)
	return slices.Compact(numbers), err
}

func readCATSFile(b *batch, file openedFile) string {
	x := b.begin()
	text, err := b.readFile(file)
	for i := 0; i < len(packedEndings) && errors.Is(err, os.ErrNotExist); i++ {
		text, err = b.readPacked(file.path + packedEndings[i])
	}
	if err != nil {
		return "a file that cannot be read"
	}
	b.data = append(b.data, text...)
	b.json.Reset(text)
	reason := readCATSTest(b, x)
	if !b.json.AtEnd() || !b.json.OK() || zeroedAt(text) >= 0 {
		return "a file that is cut short or is not JSON"
	}
	return reason
}

type openedFile struct {
	*os.File
	path string
	err  error
}

func openAhead(path string) openedFile {
	// Not blocking spares Go four system calls a file, and a pipe by this name cannot stall the import.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		willRead(file)
	}
	return openedFile{file, path, err}
}

// readFile reads a small file into the batch's own memory, and closes it.
func (b *batch) readFile(file openedFile) (text []byte, err error) {
	if file.err != nil {
		return nil, file.err
	}
	defer func() { _ = file.Close() }()
	text = b.build(func(out []byte) []byte {
		buffer := bytes.NewBuffer(out)
		_, err = buffer.ReadFrom(io.LimitReader(file, MaxRecord))
		return buffer.Bytes()
	})
	if err == nil && hasOrderMark(text) {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}

func (b *batch) readPacked(path string) ([]byte, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	in, err := open(context.Background(), []string{path}, nil)
	if err != nil {
		return nil, err
	}
	defer in.close()
	for n := headSize; !in.ended && len(in.pending) < MaxRecord; n *= 2 {
		in.peek(n)
	}
	return b.keep(in.pending), in.broken
}
