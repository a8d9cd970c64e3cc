package importer

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/capture/run"
)

// readTrace reads RESTler's trace database, which has a line for each message. The clean-up thread
// writes between the others' lines, so a reply belongs to the last request of the same origin.
func readTrace(s *session, in *stream) error {
	s.describeRESTler()
	var waiting []run.Exchange
	messages := 0
	store := func(e *entry) error {
		messages++
		at := slices.IndexFunc(waiting, func(x run.Exchange) bool { return x.Labels == e.Labels })
		isReply := e.Method == ""
		if at >= 0 {
			x := &waiting[at]
			if isReply {
				setEnd(x, e.SentAt)
				setRESTlerReply(x, e.Reply.Body)
			}
			if err := s.store(x); err != nil {
				return err
			}
			waiting = slices.Delete(waiting, at, at+1)
		} else if isReply {
			s.skip(replyAlone, func() string { return fmt.Sprint("message ", messages) })
		}
		if isReply {
			return nil
		}
		e.Request.Headers, e.Request.Body = bytes.Clone(e.Request.Headers), bytes.Clone(e.Request.Body)
		if waiting = append(waiting, e.Exchange); len(waiting) <= maxOrigins {
			return nil
		}
		oldest := waiting[0]
		waiting = slices.Delete(waiting, 0, 1)
		return s.store(&oldest)
	}
	err := s.readEntries(in, layout{boundary: lineBoundary, parse: func(b *batch) { parseLines(b, readTraceLine) }, store: store})
	for i := 0; i < len(waiting) && err == nil; i++ {
		err = s.store(&waiting[i])
	}
	return err
}

// maxOrigins is more than RESTler has drivers and checkers.
const maxOrigins = 64

// readTraceLine makes an exchange of a request. A reply is left whole in the body of one with no method.
func readTraceLine(b *batch, offset int) {
	c, x := &b.json, b.begin()
	var request, origin []byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "sent_timestamp", "received_timestamp":
			if stamp := c.String(); stamp != nil {
				x.SentAt = parseTime(stamp)
			}
		case "request":
			request = c.String()
		case "response":
			x.Reply.Body = c.String()
		case "tags":
			c.Find(func() { origin = c.String() }, "origin")
		default:
			c.Skip()
		}
	}
	x.Labels = b.labels([]byte("origin"), origin)
	switch {
	case request != nil:
		x.Reply.Body = nil
		b.settle(offset, setRESTlerRequest(b, x, request))
	case x.Reply.Body == nil:
		b.settle(offset, "neither a request nor a reply")
	default:
		b.settle(offset, "")
	}
}
