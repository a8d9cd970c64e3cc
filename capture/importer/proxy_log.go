package importer

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// The studies of ARAT-RL, AutoRestTest and LlamaRestTest log through a script for mitmproxy. It writes one
// block as a request comes and another as a reply does, with nothing that ties the two together.

const (
	requestMarker = "========REQUEST========"
	replyMarker   = "========RESPONSE========"
)

func isProxyLog(head []byte) bool {
	line, _ := nextLine(head, 0)
	return string(line) == requestMarker
}

func readProxyLog(s *session, in *stream) error {
	source := &s.summary.Source
	source.Creator = "mitmproxy"
	source.Credentials = run.CredentialsRemoved
	s.gap("The log has no headers, and times only the end of an exchange.")
	pairs := &proxyPairs{session: s}
	err := s.readEntries(in, layout{
		boundary: func(data []byte) int { return bytes.LastIndex(data, []byte("\n"+requestMarker)) + 1 },
		parse:    parseProxyLog,
		store:    pairs.add,
	})
	return cmp.Or(err, pairs.finish())
}

// parseProxyLog makes an entry of each block. That of a request has no Outcome, and its Reason is why it is of no use.
func parseProxyLog(b *batch) {
	for at := 0; at < len(b.data); {
		marker, start := nextLine(b.data, at)
		end := nextProxyBlock(b.data, start)
		first, next := nextLine(b.data[:end], start)
		second, next := nextLine(b.data[:end], next)
		if len(second) == 0 && end == len(b.data) || b.data[end-1] != '\n' {
			b.fail(end, cutShort)
			return
		}
		var body run.Message
		// The script fails on a body that is not text, before it has ended the line.
		if text, ended := bytes.CutSuffix(b.data[next:end], []byte("\n")); ended {
			if bytes.HasPrefix(b.data[at+len(marker):], []byte("\r")) {
				text = bytes.ReplaceAll(b.data[next:end], []byte("\r\n"), []byte("\n"))
				text = text[:len(text)-1]
			}
			body = run.Message{Body: text, BodyState: run.Whole}
		}
		x := b.begin()
		if string(marker) == requestMarker {
			x.Request = body
			x.Reason = b.setRequestLine(x, first, second)
		} else {
			x.Reply, x.Outcome = body, run.Answered
			x.SentAt = epochTime(jsonscan.ParseFloat(first, 0))
			x.Reason = setStatus(x, jsonscan.ParseInt(second, 0))
		}
		b.settle(at, "")
		at = end
	}
}

func nextProxyBlock(data []byte, at int) int {
	for at < len(data) {
		line, next := nextLine(data, at)
		if string(line) == requestMarker || string(line) == replyMarker {
			break
		}
		at = next
	}
	return at
}

// proxyPairs gives each reply to the request before it. That is wrong if requests overlapped, which shows
// only later, as a reply too many. So once a request has gone unanswered, exchanges are held for a while.
type proxyPairs struct {
	*session
	// held ends with the newest request. unanswered counts those before it that may yet get a reply.
	held       []*run.Exchange
	heldBytes  int
	unanswered int
	requests   int
}

// An unanswered request is given up after this many exchanges, or inFlight bytes.
const mostHeld = 1000

func (p *proxyPairs) add(e *entry) error {
	var newest *run.Exchange
	if len(p.held) > 0 {
		newest = p.held[len(p.held)-1]
	}
	p.heldBytes += len(e.Request.Body) + len(e.Reply.Body)
	isWaiting := newest != nil && newest.Outcome == run.Failed
	switch {
	case e.Outcome == "":
		if isWaiting {
			p.unanswered++
		}
		if p.unanswered == 0 || len(p.held) >= mostHeld || p.heldBytes >= inFlight {
			if err := p.finish(); err != nil {
				return err
			}
		}
		e.Outcome = run.Failed
		p.held = append(p.held, e.Clone())
		p.requests++
	case isWaiting:
		newest.Outcome, newest.Status = run.Answered, e.Status
		newest.SentAt, newest.Reply = e.SentAt, e.Clone().Reply
		newest.Reason = cmp.Or(newest.Reason, e.Reason)
	default:
		p.unanswered = max(p.unanswered-1, 0)
		p.summary.Source.Incomplete = true
		for _, x := range p.held {
			x.Reason = "a request that overlapped another, so that its reply is not known"
		}
	}
	return nil
}

// finish stores what is held.
func (p *proxyPairs) finish() error {
	for i, x := range p.held {
		if x.Reason != "" {
			p.skip(x.Reason, func() string { return fmt.Sprint("request ", p.requests-len(p.held)+i+1) })
		} else if err := p.store(x); err != nil {
			return err
		}
	}
	p.held = p.held[:0]
	p.heldBytes, p.unanswered = 0, 0
	return nil
}
