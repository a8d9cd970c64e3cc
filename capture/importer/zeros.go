package importer

import (
	"bytes"
	"errors"
)

// A crash or a bad copy leaves whole sectors of zero bytes, and the text on either side may still
// parse. A fuzzer's own zero byte can reach a log unescaped, so only a long stretch counts: one that
// a sector still holds as UTF-16, and when it is read in two halves.
var zeroed = make([]byte, 128)

var errZeroed = errors.New("the text breaks off in a block of zero bytes")

// expectText ends the stream at the first block of zero bytes.
func (in *stream) expectText() {
	in.isText = true
	in.pending = in.untilZeroed(in.pending, 0)
}

// untilZeroed looks at what has been added to b from the given offset on.
func (in *stream) untilZeroed(b []byte, from int) []byte {
	if !in.isText {
		return b
	}
	from = max(0, from-len(zeroed))
	at := zeroedAt(b[from:])
	if at < 0 {
		return b
	}
	in.ended, in.broken = true, errZeroed
	return b[:from+at]
}

// zeroedAt is -1 for sound text, which IndexByte tells much sooner than Index.
func zeroedAt(text []byte) int {
	if bytes.IndexByte(text, 0) < 0 {
		return -1
	}
	return bytes.Index(text, zeroed)
}
