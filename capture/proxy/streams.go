package proxy

import (
	"errors"
	"time"

	"golang.org/x/net/http2"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

var noHTTP2 = wire.Failure{Ending: run.Refused, Reason: "the target does not speak HTTP/2"}

// streams is the part of a ledger that reads an HTTP/2 connection. Each stream is an exchange.
type streams struct {
	ledger                     *ledger
	clientFrames, targetFrames *wire.FrameReader
	// editor is nil if the client's frames pass unchanged.
	editor *frameEditor
	// byID has the exchanges on which frames may still come. last is the highest id so far.
	byID map[uint32]*exchange
	last uint32
	// goAway is set once the target has sent one.
	goAway *wire.GoAway
	// lost is true once the frames of either side cannot be read.
	lost bool
}

// beginHTTP2 makes the ledger read frames from now on, the client's beginning with its preface.
func (l *ledger) beginHTTP2() {
	l.streams = &streams{
		ledger: l, clientFrames: wire.NewClientFrames(), targetFrames: wire.NewServerFrames(),
		editor: newFrameEditor(l.proxy), byID: map[uint32]*exchange{},
	}
}

// adopt makes the request that asked for an upgrade the first stream, on which its real reply comes.
func (s *streams) adopt(e *exchange) {
	e.reply.BeginReply(e.request.Method())
	e.stream = 1
	s.byID[1], s.last = e, 1
}

// fromClient reads the client's next bytes, and returns what goes to the target.
func (s *streams) fromClient(b []byte, now time.Time) []byte {
	if s.editor != nil {
		b = s.editor.edit(b)
	}
	_, err := s.clientFrames.Feed(b, func(frame wire.Frame) { s.clientFrame(frame, now) })
	if err != nil {
		s.lose(err, now)
	}
	return b
}

func (s *streams) clientFrame(frame wire.Frame, now time.Time) {
	if frame.Frame == nil || s.lost {
		return
	}
	id := frame.Header().StreamID
	if frame.Block != nil && id > s.last {
		s.open(frame.Block, now)
		return
	}
	e := s.byID[id]
	if e == nil {
		return
	}
	if frame.Block != nil {
		e.request.FeedBlock(frame.Block)
	}
	switch f := frame.Frame.(type) {
	case *http2.DataFrame:
		s.ledger.askedAt = now
		e.request.FeedData(f)
	case *http2.RSTStreamFrame:
		e.reply.ReaderLeft()
		e.fail(abandoned, now)
		delete(s.byID, id)
	}
}

func (s *streams) open(block *wire.HeaderBlock, now time.Time) {
	l := s.ledger
	e := newExchange(now, l.proxy.options.MaxBody)
	e.stream = block.Stream
	e.request.FeedBlock(block)
	e.reply.BeginReply(e.request.Method())
	s.byID[e.stream], s.last = e, e.stream
	l.open, l.askedAt = append(l.open, e), now
	switch {
	case s.goAway != nil && e.stream > s.goAway.LastStream:
		e.fail(s.goAway.Refusal(), now)
	case l.over.Reason != "":
		e.fail(l.over, now)
	}
}

func (s *streams) fromTarget(b []byte, now time.Time) {
	_, err := s.targetFrames.Feed(b, func(frame wire.Frame) { s.targetFrame(frame, now) })
	switch {
	case errors.Is(err, wire.ErrNotHTTP2):
		s.ledger.proxy.note("a client spoke HTTP/2, which the target does not")
		s.ledger.end(noHTTP2, false, now)
	case err != nil:
		s.lose(err, now)
	}
}

func (s *streams) targetFrame(frame wire.Frame, now time.Time) {
	if frame.Frame == nil {
		return
	}
	if notice, ok := frame.Frame.(*http2.GoAwayFrame); ok {
		s.refuseAfter(wire.GoAway{LastStream: notice.LastStreamID, Code: notice.ErrCode}, now)
		return
	}
	unrecorded := &s.ledger.proxy.unrecorded
	if frame.Block != nil && frame.Block.Promise {
		unrecorded.add(pushes, 1)
		return
	}
	e := s.byID[frame.Header().StreamID]
	if e == nil || e.failed() || e.reply.Stage() >= wire.Done {
		return
	}
	if frame.Block != nil {
		e.reply.FeedBlock(frame.Block)
		e.endedAt = now
	}
	switch f := frame.Frame.(type) {
	case *http2.DataFrame:
		e.reply.FeedData(f)
		e.endedAt = now
	case *http2.RSTStreamFrame:
		e.fail(wire.StreamReset(f.ErrCode), now)
	}
	if e.reply.Switched() {
		unrecorded.add(tunnels, 1)
		delete(s.byID, e.stream)
	}
}

func (s *streams) refuseAfter(notice wire.GoAway, now time.Time) {
	s.goAway = &notice
	for id, e := range s.byID {
		if id > notice.LastStream {
			e.fail(notice.Refusal(), now)
		}
	}
}

// lose gives up on the connection's frames. They still pass.
func (s *streams) lose(err error, now time.Time) {
	if !s.lost {
		s.lost = true
		s.ledger.proxy.unrecorded.add(lostFrames, 1)
		s.ledger.end(wire.FramesLost(err), false, now)
	}
}

// end fails the streams whose replies have not come whole.
func (s *streams) end(why wire.Failure, now time.Time) {
	why = s.goAway.Explain(why)
	for _, e := range s.byID {
		if why == abandoned {
			e.reply.ReaderLeft()
		}
		e.fail(why, now)
	}
}
