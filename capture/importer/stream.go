package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rejudge/rejudge/capture/internal/disk"
)

// MaxRecord is how many bytes one entry or line of a recording may take, as it is held in memory.
const MaxRecord = 512 << 20

var recordTooLong = fmt.Sprintf("one entry takes more than %d MiB", MaxRecord>>20)

// stream is the text of a recording: decompressed, in UTF-8 and without a byte order mark.
type stream struct {
	// path is set if the text is that of one regular file, byte for byte. origin is the first path.
	path, origin string
	// pending has been read but not yet taken. offset and line count the bytes and lines before it.
	pending      []byte
	offset, line int64
	ended        bool
	// broken is why the input ended early, if it did.
	broken error
	// isText is set once the format is known to hold no binary data.
	isText bool
	// isDatabase is set if the input begins as a SQLite file does.
	isDatabase bool
	// sum, if not nil, is given every byte of text that is read.
	sum hash.Hash

	ctx     context.Context
	stdin   io.Reader
	text    io.Reader
	later   []string
	closers []func()
	size    int64
	read    atomic.Int64
	// unpacked counts the bytes that decompression has given.
	unpacked int64
	// database is the copy or original that SQLite has opened, if the recording is one.
	database *database
}

// open joins the files into one stream.
func open(ctx context.Context, paths []string, stdin io.Reader) (*stream, error) {
	in := &stream{ctx: ctx, stdin: stdin, origin: paths[0], later: paths[1:], size: sizeOf(paths)}
	if err := in.begin(paths[0]); err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

func (in *stream) begin(path string) error {
	raw, regular := in.stdin, false
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return disk.ReadError(path, err)
		}
		in.closers = append(in.closers, func() { _ = file.Close() })
		info, err := file.Stat()
		raw, regular = file, err == nil && info.Mode().IsRegular()
	} else if raw == nil {
		raw = os.Stdin
	}
	bufferSize := int64(32 << 10)
	if !regular {
		raw = in.interruptible(raw)
	} else if in.size > 0 {
		// A suite has thousands of small files.
		bufferSize = min(bufferSize, in.size)
	}
	buffered := bufio.NewReaderSize(counted{raw, &in.read}, int(bufferSize))
	text, err := in.decompress(buffered)
	if err != nil {
		in.ended, in.broken = true, err
		return nil //nolint:nilerr // It is damage, and is reported with its place like any other.
	}
	unpacked := buffered
	if text != io.Reader(buffered) {
		unpacked = bufio.NewReader(bounded{text, buffered, in})
	}
	in.text, in.path = unpacked, ""
	if first, _ := unpacked.Peek(1); hasOrderMark(first) {
		in.text = transform.NewReader(unpacked, unicode.BOMOverride(transform.Nop))
	} else if regular && unpacked == buffered {
		in.path = path
	}
	return nil
}

// hasOrderMark keeps text with no byte order mark off the slower path that converts it.
func hasOrderMark(text []byte) bool { return len(text) > 0 && text[0] >= 0xEF }

// interruptible lets Ctrl-C end a read from a terminal or a pipe that sends nothing.
func (in *stream) interruptible(raw io.Reader) io.Reader {
	out, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, raw)
		feed.CloseWithError(err)
	}()
	stop := context.AfterFunc(in.ctx, func() { feed.CloseWithError(in.ctx.Err()) })
	in.closers = append(in.closers, func() { stop(); _ = out.Close() })
	return out
}

type counted struct {
	io.Reader
	total *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}

func (in *stream) close() {
	for _, closer := range slices.Backward(in.closers) {
		closer()
	}
	in.closers = nil
}

// extend appends up to n more bytes of the input to b.
func (in *stream) extend(b []byte, n int) []byte {
	b = roomFor(b, n)
	before := len(b)
	for end := before + n; len(b) < end && !in.ended; {
		got, err := in.text.Read(b[len(b):end])
		b = b[:len(b)+got]
		if errors.Is(err, io.EOF) && len(in.later) > 0 {
			in.close()
			next := in.later[0]
			in.later = in.later[1:]
			err = in.begin(next)
		}
		if err != nil {
			if in.ended = true; !errors.Is(err, io.EOF) {
				in.broken = err
			}
		}
	}
	if in.sum != nil {
		in.sum.Write(b[before:])
	}
	return in.untilZeroed(b, before)
}

// roomFor is slices.Grow in fewer and larger steps. Small ones leave four times an entry's size as
// garbage, which near MaxRecord is more than many machines have.
func roomFor(b []byte, n int) []byte {
	if need := len(b) + n; need > cap(b) {
		return append(make([]byte, 0, max(need, min(4*cap(b), MaxRecord+inFlight))), b...)
	}
	return b
}

// peek returns what is pending, which is at least n bytes unless the input ends first.
func (in *stream) peek(n int) []byte {
	if len(in.pending) < n {
		in.pending = in.extend(in.pending, n-len(in.pending))
	}
	return in.pending
}

// take moves past n pending bytes.
func (in *stream) take(n int) {
	in.offset += int64(n)
	in.line += countLines(in.pending[:n])
	in.pending = in.pending[n:]
}

// place names the position that lies after further text.
func (in *stream) place(further []byte) string {
	return fmt.Sprintf("line %d, byte %d", in.line+countLines(further)+1, in.offset+int64(len(further)))
}

func (in *stream) fraction() float64 {
	if in.size == 0 {
		return 0
	}
	return min(1, float64(in.read.Load())/float64(in.size))
}

func countLines(b []byte) int64 { return int64(bytes.Count(b, []byte{'\n'})) }

// brokenInput is given the damage that the reader made of the early end, or nil.
func (s *session) brokenInput(in *stream, seen *Damage) error {
	if errors.Is(in.broken, errZeroed) {
		if seen == nil {
			return s.damage(in.place(in.pending), errZeroed.Error())
		}
		if seen.Cause == cutShort {
			seen.Cause = errZeroed.Error()
		}
		return seen
	}
	if _, fromDisk := errors.AsType[*os.PathError](in.broken); fromDisk {
		return disk.ReadError(s.file, in.broken)
	}
	if errors.Is(in.broken, errRatio) {
		return fmt.Errorf("%s %w", s.file, errRatio)
	}
	cause := "the compressed data is damaged (" + in.broken.Error() + ")"
	if errors.Is(in.broken, io.ErrUnexpectedEOF) {
		cause = "the compressed file is cut short"
	}
	return s.damage(fmt.Sprintf("at or before byte %d", in.read.Load()), cause)
}
