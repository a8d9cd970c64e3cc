package wire

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/rejudge/rejudge/capture/run"
)

// firstWindow is how many bytes of bodies a peer takes until it says otherwise.
const firstWindow = 65535

// hopHeaders belong to an HTTP/1 connection, and HTTP/2 forbids them.
var hopHeaders = []string{
	"connection", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade", "http2-settings",
}

// StreamClient sends stored requests over one HTTP/2 connection, one at a time. Unlike a library's client it
// checks, adds and reorders nothing, and never tries again.
type StreamClient struct {
	conn   io.ReadWriter
	in     *FrameReader
	out    *FrameWriter
	buffer [32 << 10]byte
	// The windows are how many more bytes of bodies the server takes. startWindow is that of each new stream.
	connectionWindow, streamWindow, startWindow int64
	// received counts the bytes of bodies that have not yet been handed back to the server's window.
	received uint32
	goAway   *GoAway

	// stream is the id of the present request, and why is set once its reply will not go on.
	stream, nextStream uint32
	reply              Parser
	why                Failure
}

// NewStreamClient begins HTTP/2 on a new connection. Nothing is sent before the first request.
func NewStreamClient(conn io.ReadWriter) *StreamClient {
	c := &StreamClient{
		conn: conn, in: NewServerFrames(), out: NewFrameWriter(),
		connectionWindow: firstWindow, startWindow: firstWindow, nextStream: 1,
	}
	c.out.WriteBytes([]byte(Preface))
	noPush := http2.Setting{ID: http2.SettingEnablePush, Val: 0}
	_ = c.out.WriteSettings(noPush, http2.Setting{ID: http2.SettingInitialWindowSize, Val: math.MaxInt32})
	_ = c.out.WriteWindowUpdate(0, math.MaxInt32-firstWindow)
	return c
}

// RoundTrip sends the request of x, and fills in the reply or what happened instead, as ReplyReader.Read does.
// It reports whether the connection can carry another request.
func (c *StreamClient) RoundTrip(x *run.Exchange) (reusable bool) {
	c.stream = c.nextStream
	c.nextStream += 2
	c.streamWindow, c.why = c.startWindow, Failure{}
	c.reply.BeginReply(x.Method)
	body, trailers := x.Request.Body, x.Request.Trailers
	sent := len(body) == 0 && len(trailers) == 0
	c.out.WriteBlock(HeaderBlock{Stream: c.stream, Fields: requestFields(x), EndsStream: sent})
	var err error
	for err == nil && c.reply.Stage() < Done && c.why.Reason == "" {
		if !sent {
			body = c.writeBody(body, trailers)
			sent = len(body) == 0
		}
		err = c.listen()
	}
	c.reply.FillReply(x, c.why)
	return err == nil && sent && c.goAway == nil
}

// writeBody sends as much as the windows allow, with the trailers after the last byte, and returns the rest.
func (c *StreamClient) writeBody(body []byte, trailers run.Headers) (rest []byte) {
	for len(body) > 0 {
		n := min(int64(len(body)), FrameSize, c.connectionWindow, c.streamWindow)
		if n <= 0 {
			return body
		}
		_ = c.out.WriteData(c.stream, n == int64(len(body)) && len(trailers) == 0, body[:n])
		c.connectionWindow -= n
		c.streamWindow -= n
		body = body[n:]
	}
	if len(trailers) > 0 {
		c.out.WriteBlock(HeaderBlock{Stream: c.stream, Fields: headerFields(trailers), EndsStream: true})
	}
	return nil
}

// errGoAway means that the server takes no more requests on the connection.
var errGoAway = errors.New("the server has sent GOAWAY")

// Idle deals with what the server sends between two requests. It returns the error that ends the wait,
// which is the deadline's if the connection is sound.
func (c *StreamClient) Idle() error {
	for c.goAway == nil {
		if err := c.listen(); err != nil {
			return err
		}
	}
	return errGoAway
}

// listen sends the frames that are due, and then acts on what one read gives.
func (c *StreamClient) listen() error {
	var writeErr error
	if due := c.out.Take(); len(due) > 0 {
		// Even if this fails, the server may have replied first.
		_, writeErr = c.conn.Write(due)
	}
	n, err := c.conn.Read(c.buffer[:])
	if _, lost := c.in.Feed(c.buffer[:n], c.take); lost != nil {
		c.why = FramesLost(lost)
		return lost
	}
	// The system reports a reset once: if the write got it, the read sees an orderly close.
	if err != nil && errors.Is(writeErr, ErrReset) {
		err = writeErr
	}
	if err != nil && c.why.Reason == "" {
		c.why = c.goAway.Explain(ReadFailure(err))
	}
	return err
}

func (c *StreamClient) take(frame Frame) {
	if frame.Frame == nil {
		return
	}
	ours := frame.Header().StreamID == c.stream
	if ours && frame.Block != nil && !frame.Block.Promise {
		c.reply.FeedBlock(frame.Block)
	}
	switch f := frame.Frame.(type) {
	case *http2.DataFrame:
		c.handBack(f.Length)
		if ours {
			c.reply.FeedData(f)
		}
	case *http2.RSTStreamFrame:
		if ours {
			c.why = StreamReset(f.ErrCode)
		}
	case *http2.WindowUpdateFrame:
		if ours {
			c.streamWindow += int64(f.Increment)
		} else if f.StreamID == 0 {
			c.connectionWindow += int64(f.Increment)
		}
	case *http2.SettingsFrame:
		c.applySettings(f)
	case *http2.PingFrame:
		if !f.IsAck() {
			_ = c.out.WritePing(true, f.Data)
		}
	case *http2.GoAwayFrame:
		c.goAway = &GoAway{LastStream: f.LastStreamID, Code: f.ErrCode}
		if c.stream > f.LastStreamID {
			c.why = c.goAway.Refusal()
		}
	}
}

// handBack keeps the connection's window from running out.
func (c *StreamClient) handBack(n uint32) {
	c.received += n
	if c.received > math.MaxInt32/2 {
		_ = c.out.WriteWindowUpdate(0, c.received)
		c.received = 0
	}
}

func (c *StreamClient) applySettings(settings *http2.SettingsFrame) {
	if settings.IsAck() {
		return
	}
	if size, given := settings.Value(http2.SettingInitialWindowSize); given {
		c.streamWindow += int64(size) - c.startWindow
		c.startWindow = int64(size)
	}
	_ = c.out.WriteSettingsAck()
}

// requestFields turns the Host header back into :authority.
func requestFields(x *run.Exchange) []hpack.HeaderField {
	scheme, _, _ := strings.Cut(x.Origin, ":")
	fields := []hpack.HeaderField{{Name: ":method", Value: x.Method}, {Name: ":scheme", Value: scheme}}
	regular := headerFields(x.Request.Headers)
	if i := slices.IndexFunc(regular, func(f hpack.HeaderField) bool { return f.Name == "host" }); i >= 0 {
		fields = append(fields, hpack.HeaderField{Name: ":authority", Value: regular[i].Value})
		regular = slices.Delete(regular, i, i+1)
	}
	fields = append(fields, hpack.HeaderField{Name: ":path", Value: x.Target})
	return append(fields, regular...)
}

func headerFields(list run.Headers) (fields []hpack.HeaderField) {
	for name, value := range list.All() {
		field := hpack.HeaderField{Name: strings.ToLower(string(name)), Value: string(value)}
		if !slices.Contains(hopHeaders, field.Name) {
			fields = append(fields, field)
		}
	}
	return fields
}
