package wire

import (
	"bytes"
	"errors"
	"math"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

const (
	// HTTP2 is the Protocol of an exchange that was a stream.
	HTTP2 = "HTTP/2"
	// Preface is what a client sends first on an HTTP/2 connection.
	Preface = http2.ClientPreface

	frameHeadSize = 9
	// FrameSize is the largest payload that every peer takes.
	FrameSize = 16 << 10
	// headerTableSize is that of HPACK's table until the sender changes it.
	headerTableSize = 4096
)

// ErrNotHTTP2 means that a peer did not begin as HTTP/2 demands.
var ErrNotHTTP2 = errors.New("it does not begin as HTTP/2 does")

var errLongHeaders = errors.New("its headers are longer than 4 MiB")

// Frame is one HTTP/2 frame. It holds only during the call that it is passed to.
type Frame struct {
	// Frame is nil for the client's preface, and for a frame whose flaw spoils no other stream.
	http2.Frame
	// Raw is the frame as it came.
	Raw []byte
	// Block is set on the last frame of a header block.
	Block *HeaderBlock
}

// HeaderBlock is a HEADERS or PUSH_PROMISE frame and its continuations, decoded.
type HeaderBlock struct {
	Stream     uint32
	Fields     []hpack.HeaderField
	EndsStream bool
	Promise    bool
	Priority   http2.PriorityParam
}

// FrameReader finds the frames of one direction of a connection, in bytes that arrive in any pieces.
// Unlike http2.Framer's own joining of headers, it refuses no name or value.
type FrameReader struct {
	framer  *http2.Framer
	source  bytes.Reader
	decoder *hpack.Decoder
	// preface is what is still to come of the client's. awaitsSettings is true until a server's first frame.
	preface        string
	awaitsSettings bool
	unfinished     []byte
	block          HeaderBlock
	blockSize      int
	err            error
}

// NewClientFrames reads what a client sends, from its preface on.
func NewClientFrames() *FrameReader {
	r := newFrameReader()
	r.preface = Preface
	return r
}

// NewServerFrames reads what a server sends.
func NewServerFrames() *FrameReader {
	r := newFrameReader()
	r.awaitsSettings = true
	return r
}

func newFrameReader() *FrameReader {
	r := &FrameReader{}
	r.framer = http2.NewFramer(nil, &r.source)
	r.framer.SetReuseFrames()
	r.decoder = hpack.NewDecoder(headerTableSize, r.addField)
	// The two peers settle the table's size between them. A reader of the copy follows the sender.
	r.decoder.SetAllowedMaxDynamicTableSize(math.MaxInt32)
	r.decoder.SetMaxStringLength(MaxHead)
	return r
}

func (r *FrameReader) addField(field hpack.HeaderField) {
	r.blockSize += int(field.Size())
	if r.blockSize <= MaxHead {
		r.block.Fields = append(r.block.Fields, field)
	}
}

// Feed shows use each frame that b completes. After an error nothing more can be read: Feed then returns
// the bytes that it has not shown, and at each later call all of b.
func (r *FrameReader) Feed(b []byte, use func(Frame)) (unread []byte, err error) {
	if r.err != nil {
		return b, r.err
	}
	wasHeld := len(r.unfinished) > 0
	if wasHeld {
		r.unfinished = append(r.unfinished, b...)
		b = r.unfinished
	}
	rest := r.readWhole(b, use)
	switch {
	case r.err != nil:
		r.unfinished = nil
		return rest, r.err
	case !wasHeld || len(rest) < len(b):
		r.unfinished = append(emptied(r.unfinished), rest...)
	}
	return nil, nil
}

// readWhole reads the whole frames that b begins with, and returns the rest.
func (r *FrameReader) readWhole(b []byte, use func(Frame)) (rest []byte) {
	if r.preface != "" {
		n := min(len(b), len(r.preface))
		if string(b[:n]) != r.preface[:n] {
			r.err = ErrNotHTTP2
			return b
		}
		use(Frame{Raw: b[:n]})
		r.preface, b = r.preface[n:], b[n:]
	}
	for len(b) >= frameHeadSize {
		if r.awaitsSettings && !beginsAsServer(b) {
			r.err = ErrNotHTTP2
			return b
		}
		r.awaitsSettings = false
		size := frameHeadSize + int(b[0])<<16 + int(b[1])<<8 + int(b[2])
		if len(b) < size {
			break
		}
		var frame Frame
		frame, r.err = r.parse(b[:size])
		if r.err != nil {
			return b
		}
		use(frame)
		b = b[size:]
	}
	return b
}

// beginsAsServer reports whether a frame's head may be a server's first. A busy one begins with GOAWAY.
func beginsAsServer(head []byte) bool {
	kind := http2.FrameType(head[3])
	return kind == http2.FrameSettings || kind == http2.FrameGoAway
}

func (r *FrameReader) parse(raw []byte) (Frame, error) {
	r.source.Reset(raw)
	parsed, err := r.framer.ReadFrame()
	if _, onlyStream := errors.AsType[http2.StreamError](err); onlyStream {
		return Frame{Raw: raw}, nil
	}
	if err != nil {
		return Frame{}, err
	}
	frame := Frame{Frame: parsed, Raw: raw}
	switch f := parsed.(type) {
	case *http2.HeadersFrame:
		r.beginBlock(HeaderBlock{Stream: f.StreamID, EndsStream: f.StreamEnded(), Priority: f.Priority})
		frame.Block, err = r.decode(f.HeaderBlockFragment(), f.HeadersEnded())
	case *http2.PushPromiseFrame:
		r.beginBlock(HeaderBlock{Stream: f.StreamID, Promise: true})
		frame.Block, err = r.decode(f.HeaderBlockFragment(), f.HeadersEnded())
	case *http2.ContinuationFrame:
		frame.Block, err = r.decode(f.HeaderBlockFragment(), f.HeadersEnded())
	}
	return frame, err
}

func (r *FrameReader) beginBlock(block HeaderBlock) {
	block.Fields = r.block.Fields[:0]
	r.block, r.blockSize = block, 0
}

// decode returns the block once its last fragment has come.
func (r *FrameReader) decode(fragment []byte, last bool) (*HeaderBlock, error) {
	_, err := r.decoder.Write(fragment)
	switch {
	case err != nil:
		return nil, err
	case r.blockSize > MaxHead:
		return nil, errLongHeaders
	case !last:
		return nil, nil
	}
	return &r.block, r.decoder.Close()
}

// FrameWriter makes frames, which gather in its buffer.
type FrameWriter struct {
	*http2.Framer
	out, block bytes.Buffer
	encoder    *hpack.Encoder
}

// NewFrameWriter returns a writer whose header blocks use no table, so that they suit any peer's settings.
func NewFrameWriter() *FrameWriter {
	w := &FrameWriter{}
	w.Framer = http2.NewFramer(&w.out, nil)
	w.AllowIllegalWrites = true
	w.encoder = hpack.NewEncoder(&w.block)
	w.encoder.SetMaxDynamicTableSize(0)
	return w
}

// WriteBlock makes a HEADERS frame, and as many continuations as it needs.
func (w *FrameWriter) WriteBlock(block HeaderBlock) {
	// Room is left for the priority. Writes to a buffer cannot fail.
	const fragmentSize = FrameSize - 8
	for _, field := range block.Fields {
		_ = w.encoder.WriteField(field)
	}
	fragment := w.block.Next(fragmentSize)
	_ = w.WriteHeaders(http2.HeadersFrameParam{
		StreamID: block.Stream, BlockFragment: fragment, Priority: block.Priority,
		EndStream: block.EndsStream, EndHeaders: w.block.Len() == 0,
	})
	for w.block.Len() > 0 {
		fragment = w.block.Next(fragmentSize)
		_ = w.WriteContinuation(block.Stream, w.block.Len() == 0, fragment)
	}
}

// WriteBytes adds bytes as they are.
func (w *FrameWriter) WriteBytes(b []byte) { w.out.Write(b) }

// Take returns what has gathered, which holds until the next write, and empties the buffer.
func (w *FrameWriter) Take() []byte { return w.out.Next(w.out.Len()) }
