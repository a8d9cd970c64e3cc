package importer

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// MaxRatio is how many times its size a compressed recording may unpack to, once it is past
// ratioFrom bytes. gzip stops near 1,000, and zstd near 12,000 on any text that is not one byte over
// and over, so even one large reply repeated for a whole run stays below it.
const MaxRatio = 20_000

// ratioFrom is a variable so that tests can shrink it.
var ratioFrom int64 = 128 << 20

var errRatio = fmt.Errorf("unpacks to over %d times its size, which no recording does; if you trust it, unpack it first", MaxRatio)

func (in *stream) decompress(raw *bufio.Reader) (io.Reader, error) {
	magic, _ := raw.Peek(4)
	switch {
	case len(magic) < 4:
	case magic[0] == 0x1F && magic[1] == 0x8B:
		return gzip.NewReader(raw)
	case magic[0] == 0x78 && slices.Contains([]byte{0x01, 0x5E, 0x9C, 0xDA}, magic[1]):
		return zlib.NewReader(raw)
	case bytes.HasPrefix(magic, []byte("BZh")):
		return bzip2.NewReader(raw), nil
	case string(magic) == "\x28\xB5\x2F\xFD", magic[0]&0xF0 == 0x50 && string(magic[1:]) == "\x2A\x4D\x18":
		decoder, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
		if err == nil {
			in.closers = append(in.closers, decoder.Close)
		}
		return decoder, err
	}
	return raw, nil
}

// unpacksWrongly reads on to the checksum. A changed bit garbles text long before anything notices
// it, whereas a cut leaves the text before it exact.
func (in *stream) unpacksWrongly() bool {
	var passed []byte
	for in.unpacked > 0 && !in.ended && in.ctx.Err() == nil {
		passed = in.extend(passed[:0], batchSize)
	}
	return in.broken != nil && !errors.Is(in.broken, errZeroed) && !errors.Is(in.broken, io.ErrUnexpectedEOF) && !errors.Is(in.broken, errRatio)
}

// bounded fails once the text is out of all proportion to the bytes that were read for it.
type bounded struct {
	io.Reader
	packed *bufio.Reader
	in     *stream
}

func (b bounded) Read(p []byte) (int, error) {
	if in := b.in; in.unpacked > ratioFrom && in.unpacked/MaxRatio > in.read.Load()-int64(b.packed.Buffered()) {
		return 0, errRatio
	}
	n, err := b.Reader.Read(p)
	b.in.unpacked += int64(n)
	return n, err
}
