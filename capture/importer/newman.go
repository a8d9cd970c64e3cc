package importer

import (
	"bytes"
	"fmt"
	"time"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

func isNewman(head []byte) bool {
	if firstOf(head, "run") == '{' && bytes.Contains(head, []byte(`"executions"`)) {
		return true
	}
	// The collection comes first, and may be longer than the head. Alone, it is no recording.
	var c jsonscan.Cursor
	c.Reset(head)
	c.Skip()
	return c.Short() && firstOf(head, "collection") == '{'
}

func readNewman(s *session, in *stream) error {
	o, listed := outline{session: s, in: in}, false
	s.summary.Source.Creator, s.summary.Source.RedirectsHidden = "newman", true
	s.gap("newman records a reply that broke off or stalled as if none had come, and files the last reply of a redirect under the first URL.")
	// A request that a script sends overwrites the item's own, and the one execution is listed for each.
	previous, position := "", 0
	store := func(e *entry) error {
		if position++; e.SourceID == previous && previous != "" {
			s.summary.Source.Incomplete = true
			s.skip("a copy of the execution before it, which a script's request overwrote", func() string {
				return fmt.Sprint("execution ", position)
			})
			return nil
		}
		previous = e.SourceID
		return s.store(&e.Exchange)
	}
	o.members(func(key string) {
		if key != "run" {
			o.skip()
			return
		}
		o.members(func(key string) {
			if key == "executions" && o.atList() {
				listed = true
				o.entries("execution", readExecution, store)
			} else {
				o.skip()
			}
		})
	})
	if o.err == nil && !listed {
		return fmt.Errorf("%s has no list under run.executions; a collection is no recording until `newman run -r json` has run it", s.file)
	}
	return o.finish()
}

func readExecution(b *batch, x *run.Exchange) string {
	c := &b.json
	request, reply, failure := noRequest, "", ""
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "cursor":
			c.Find(func() { x.SourceID = string(c.String()) }, "ref")
		case "request":
			request = readNewmanRequest(b, x)
		case "response":
			reply = readNewmanReply(b, x)
		case "requestError":
			failure = readRequestError(c)
		default:
			c.Skip()
		}
	}
	if x.Status == 0 {
		setFailure(x, failure)
	}
	if request != "" {
		return request
	}
	return reply
}

func readRequestError(c *jsonscan.Cursor) string {
	var code, during, detail []byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "code":
			code = c.Scalar()
		case "syscall":
			during = c.String()
		case "connect":
			if c.Bool() {
				during = []byte("connect")
			}
		case "message", "reason":
			detail = c.String()
		default:
			c.Skip()
		}
	}
	return string(bytes.TrimSpace(bytes.Join([][]byte{during, code, detail}, []byte(" "))))
}

func readNewmanReply(b *batch, x *run.Exchange) (reason string) {
	c := &b.json
	var body []byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "code":
			reason = setStatus(x, c.Int(0))
		case "status":
			x.StatusText = b.text(c.String())
		case "header":
			b.readHeaderList(&x.Reply)
		case "responseTime":
			setElapsed(x, c.Float(-1), time.Millisecond)
		case "stream":
			c.Find(func() { body = readBuffer(b) }, "data")
		default:
			c.Skip()
		}
	}
	if body != nil {
		framingOf(x.Reply.Headers).setDecoded(&x.Reply, body)
	}
	return reason
}

// readBuffer reads bytes that are written as a list of numbers, each on an indented line of its own.
func readBuffer(b *batch) []byte {
	c := &b.json
	if !c.Array() {
		return []byte{}
	}
	return b.build(func(out []byte) []byte {
		data, i := c.Rest(), 0
		for {
			i = jsonscan.SkipSpace(data, i)
			start, value := i, 0
			for ; i < len(data) && data[i]-'0' <= 9 && value < 256; i++ {
				value = value*10 + int(data[i]-'0')
			}
			if i == start || value > 255 {
				c.Advance(start)
				c.Fail("a byte is missing")
				return out
			}
			if out = append(out, byte(value)); i == len(data) || data[i] != ',' {
				c.Advance(i)
				if !c.Next() {
					return out
				}
				data, i = c.Rest(), -1
			}
			i++
		}
	})
}
