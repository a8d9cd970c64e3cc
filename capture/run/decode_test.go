package run

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

func encoded(coding string, body []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "bare deflate":
		w, _ = flate.NewWriter(&out, 1)
	case "br":
		w = brotli.NewWriterLevel(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	}
	_, _ = w.Write(body)
	_ = w.Close()
	return out.Bytes()
}

func codedReply(coding string, body []byte) *Exchange {
	return &Exchange{Outcome: Answered, Status: 200, Reply: Message{
		Headers: AppendHeader(nil, "content-encoding", coding), HeadersState: Whole, Body: body, BodyState: Whole,
	}}
}

func TestDecodeReplyInEachCoding(t *testing.T) {
	plain := []byte(strings.Repeat(`{"name":"é"},`, 500))
	huge := make([]byte, MaxBody+1)
	for _, coding := range []string{"gzip", "deflate", "bare deflate", "br", "zstd"} {
		name, sound := strings.TrimPrefix(coding, "bare "), encoded(coding, plain)
		for _, c := range []struct {
			name       string
			body, want []byte
			state      State
			outcome    Outcome
		}{
			{"wrong", plain, plain, Whole, Malformed},
			{"past the limit", encoded(coding, huge), huge[:MaxBody], Cut, Answered},
			{"at the limit", encoded(coding, huge[:MaxBody]), huge[:MaxBody], Decoded, Answered},
			{"sound", sound, plain, Decoded, Answered},
			{"empty", nil, nil, Whole, Answered},
		} {
			x := codedReply(name, c.body)
			DecodeReply(x)
			if !bytes.Equal(x.Reply.Body, c.want) || x.Reply.BodyState != c.state || x.Outcome != c.outcome || (x.Ending == Undecodable) != (c.outcome == Malformed) {
				t.Errorf("%s, %s: %d bytes, %s, %s, %s", coding, c.name, len(x.Reply.Body), x.Reply.BodyState, x.Outcome, x.Reason)
			}
		}
		// What can be decoded of a short body must not stay where masking cannot see it.
		short := sound[:len(sound)-3]
		want, state := short, Whole
		if readable, _ := decode(name, short); len(readable) > 0 {
			want, state = readable, Cut
		}
		x := codedReply(name, short)
		if DecodeReply(x); !bytes.Equal(x.Reply.Body, want) || x.Reply.BodyState != state || x.Outcome != Malformed || x.Ending != Undecodable {
			t.Errorf("%s, short: %d bytes, %s, %s", coding, len(x.Reply.Body), x.Reply.BodyState, x.Ending)
		}
	}
}

func TestDecodeReplyAtTheEdges(t *testing.T) {
	plain := []byte("hello")
	zipped := encoded("gzip", plain)
	for _, c := range []struct {
		name, coding string
		body, want   []byte
		state        State
		amend        func(*Exchange)
	}{
		{"stacked", "GZIP, br", encoded("br", zipped), plain, Decoded, nil},
		{"no coding at all", "identity", plain, plain, Whole, nil},
		{"unknown", "compress", plain, plain, Lossy, nil},
		{"too many", "gzip,gzip,gzip,gzip,gzip", zipped, zipped, Lossy, nil},
		{"a range", "gzip", zipped, zipped, Lossy, func(x *Exchange) { x.Status = 206 }},
		{"decoded by the source", "gzip", plain, plain, Decoded, func(x *Exchange) { x.Reply.BodyState = Decoded }},
		{"cut by the source", "gzip", zipped[:len(zipped)-4], plain, Cut, func(x *Exchange) { x.Reply.BodyState = Cut }},
	} {
		x := codedReply(c.coding, c.body)
		if c.amend != nil {
			c.amend(x)
		}
		if DecodeReply(x); !bytes.Equal(x.Reply.Body, c.want) || x.Reply.BodyState != c.state || x.Outcome != Answered {
			t.Errorf("%s: %q, %s, %s", c.name, x.Reply.Body, x.Reply.BodyState, x.Outcome)
		}
	}
}
