package run

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// maxCodings is more than any server stacks, and bounds the work that one reply can ask for.
const maxCodings = 4

var errUnknownCoding = errors.New("unknown coding")

// DecodeReply removes the Content-Encoding from a reply whose body was recorded as it went on the
// wire. A body that decodes to more than MaxBody is Cut there. One that is not what its header says
// makes the exchange Malformed. One in a coding that rejudge does not know keeps its bytes and is
// Lossy, so that no rule reads it.
func DecodeReply(x *Exchange) {
	reply := &x.Reply
	if len(reply.Body) == 0 || reply.BodyState != Whole && reply.BodyState != Cut || reply.Headers.Get("Content-Encoding") == nil {
		return
	}
	// A range of a compressed body cannot be decoded alone.
	if x.Status == 206 && len(contentCodings(reply.Headers)) > 0 {
		reply.BodyState = Lossy
		return
	}
	partial := reply.BodyState == Cut || x.Outcome != Answered
	if err := reply.Decode(); err != nil && !partial {
		x.Outcome, x.Ending, x.Reason = Malformed, Undecodable, err.Error()
	} else if partial && reply.BodyState == Decoded {
		reply.BodyState = Cut
	}
}

// Decode removes the Content-Encoding from a body that still has it. Of a damaged one it keeps what
// can be decoded, since masking cannot see a secret in the rest; if nothing can, it keeps the bytes.
func (m *Message) Decode() (damage error) {
	codings := contentCodings(m.Headers)
	if len(codings) == 0 {
		return nil
	}
	if len(codings) > maxCodings {
		m.BodyState = Lossy
		return nil
	}
	body, state := m.Body, Decoded
	for _, coding := range slices.Backward(codings) {
		decoded, err := decode(coding, body)
		if errors.Is(err, errUnknownCoding) {
			m.BodyState = Lossy
			return nil
		}
		if len(decoded) > MaxBody {
			decoded, state = decoded[:MaxBody], Cut
		} else if err != nil && state != Cut {
			damage, state = fmt.Errorf("the body is not valid %s: %w", coding, err), Cut
		}
		if body = decoded; err != nil && len(body) == 0 {
			return damage
		}
	}
	m.Body, m.BodyState = body, state
	return damage
}

func contentCodings(h Headers) (codings []string) {
	for name, value := range h.All() {
		if !SameName(name, "Content-Encoding") {
			continue
		}
		for coding := range strings.SplitSeq(strings.ToLower(string(value)), ",") {
			// Some servers put a charset or "none" here, which clients pass over.
			if coding = strings.TrimSpace(coding); !slices.Contains([]string{"", "identity", "none", "utf-8", "utf8"}, coding) {
				codings = append(codings, coding)
			}
		}
	}
	return codings
}

// decoders are kept between replies, since making one costs more than decoding a small body.
type decoders struct {
	gzip   gzip.Reader
	brotli brotli.Reader
	zstd   *zstd.Decoder
}

var idleDecoders = sync.Pool{New: func() any { return new(decoders) }}

func decode(coding string, body []byte) ([]byte, error) {
	d := idleDecoders.Get().(*decoders)
	in, err := d.open(coding, body)
	if err != nil {
		return nil, err
	}
	decoded, err := io.ReadAll(io.LimitReader(in, MaxBody+1))
	// A bare stream has no header to tell it by, and any text begins like one.
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt && coding == "deflate" {
		return nil, err
	}
	// One that stopped midway may hold input that is not the next reply's.
	if err == nil && len(decoded) <= MaxBody {
		idleDecoders.Put(d)
	}
	return decoded, err
}

func (d *decoders) open(coding string, body []byte) (_ io.Reader, err error) {
	in := bytes.NewReader(body)
	switch coding {
	case "gzip", "x-gzip":
		return &d.gzip, d.gzip.Reset(in)
	case "deflate":
		// The standard says zlib, yet many servers send the bare stream and clients accept it.
		if wrapped, err := zlib.NewReader(in); err == nil {
			return wrapped, nil
		}
		return flate.NewReader(bytes.NewReader(body)), nil
	case "br":
		return &d.brotli, d.brotli.Reset(in)
	case "zstd":
		// With no concurrency the decoder starts no goroutine, and need not be closed.
		if d.zstd == nil {
			if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)); err != nil {
				return nil, err
			}
		}
		return d.zstd, d.zstd.Reset(in)
	}
	return nil, errUnknownCoding
}
