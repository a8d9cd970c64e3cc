package importer

import (
	"bytes"
	"time"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

var schemathesisEvents = []string{"Initialize", "LoadingStarted", "LoadingFinished", "EngineStarted", "PhaseStarted", "SuiteStarted", "ScenarioStarted", "ScenarioFinished"}

func isNDJSON(head []byte) bool { return firstOf(head, schemathesisEvents...) == '{' }

// readNDJSON reads Schemathesis's stream of events.
func readNDJSON(s *session, in *stream) error {
	s.describeSchemathesis()
	s.gap("Its NDJSON drops Date and the standard request headers, such as Accept and User-Agent.")
	source := &s.summary.Source
	source.Creator = "Schemathesis"
	source.HeadersDropped = []string{"User-Agent", "Accept", "Accept-Encoding", "Connection", "Content-Length", "Date"}
	var first jsonscan.Cursor
	first.Reset(in.peek(headSize))
	first.Find(func() {
		for more := first.Object(); more; more = first.More() {
			switch string(first.Key()) {
			case "command":
				source.Command = s.masker.Text(string(first.String()))
			case "schemathesis_version":
				source.Creator += " " + string(first.Scalar())
			default:
				first.Skip()
			}
		}
	}, "Initialize")
	finished := false
	err := s.readEntries(in, layout{
		boundary: lineBoundary,
		parse:    func(b *batch) { parseLines(b, readEvent) },
		parsed:   func(b *batch) { finished = finished || b.finished },
	})
	if err == nil && !finished {
		s.writer.CutShort = true
		s.gap("It ends before Schemathesis did: the run was stopped, or the file is cut at the end of a line.")
	}
	return err
}

func readEvent(b *batch, offset int) {
	c := &b.json
	if c.Peek() != '{' {
		c.Fail("an event is missing")
	}
	for more := c.Object(); more; more = c.More() {
		switch key := c.Key(); {
		case bytes.HasSuffix(key, []byte("ScenarioFinished")):
			readScenario(b, offset)
		case string(key) == "EngineFinished":
			b.finished = true
			c.Skip()
		default:
			c.Skip()
		}
	}
}

func readScenario(b *batch, offset int) {
	c, first := &b.json, len(b.entries)
	var phase, cases []byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "phase":
			phase = c.String()
		case "recorder":
			for more := c.Object(); more; more = c.More() {
				switch string(c.Key()) {
				case "cases":
					cases = c.Raw()
				case "interactions":
					for more := c.Object(); more; more = c.More() {
						x := b.begin()
						x.SourceID = string(c.Key())
						b.settle(offset, readCase(b, x))
					}
				default:
					c.Skip()
				}
			}
		default:
			c.Skip()
		}
	}
	modes := generationModes(cases)
	for i := first; i < len(b.entries); i++ {
		b.entries[i].Labels = b.schemathesisLabels(modes[b.entries[i].SourceID], phase)
	}
}

// generationModes reads each case's mode, which is written from version 4.17 on.
func generationModes(cases []byte) map[string][]byte {
	if !bytes.Contains(cases, []byte(`generation"`)) {
		return nil
	}
	modes := map[string][]byte{}
	var c jsonscan.Cursor
	c.Reset(cases)
	for more := c.Object(); more; more = c.More() {
		id := string(c.Key())
		c.Find(func() { modes[id] = c.String() }, "value", "meta", "generation", "mode")
	}
	return modes
}

func readCase(b *batch, x *run.Exchange) string {
	c := &b.json
	request, reply := noRequest, ""
	x.Outcome = run.Failed
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "timestamp":
			x.SentAt = epochTime(c.Float(0))
		case "request":
			request = readCaseRequest(b, x)
		case "response":
			reply = readCaseReply(b, x)
		default:
			c.Skip()
		}
	}
	if length := framingOf(x.Reply.Headers).plainLength(); length > 0 && len(x.Reply.Body) == 0 && !bodiless(x) {
		// Schemathesis reports no reply that broke off, so this body was left out.
		x.Reply.BodyState, x.Reply.FullLength = run.NotRecorded, length
	}
	if stampedAtEnd(x); request != "" {
		return request
	}
	return reply
}

func readCaseRequest(b *batch, x *run.Exchange) string {
	c := &b.json
	var method, url []byte
	var size int64
	x.Request.BodyState = run.Whole
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "method":
			method = c.String()
		case "uri", "url":
			url = c.String()
		case "headers":
			readHeaderMap(b, &x.Request)
		case "body":
			readCaseBody(b, &x.Request)
		case "body_size":
			size = c.Int(0)
		default:
			c.Skip()
		}
	}
	markCut(&x.Request, size)
	return b.setRequestLine(x, method, withoutFragment(url))
}

func readCaseReply(b *batch, x *run.Exchange) (reason string) {
	c := &b.json
	var size int64
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "status_code":
			reason = setStatus(x, c.Int(0))
		case "message":
			x.StatusText = b.text(c.String())
		case "http_version":
			x.Protocol = protocolNamed(c.Scalar())
		case "headers":
			readHeaderMap(b, &x.Reply)
		case "content":
			readCaseBody(b, &x.Reply)
		case "content_size":
			size = c.Int(0)
		case "elapsed":
			setElapsed(x, c.Float(-1), time.Second)
		default:
			c.Skip()
		}
	}
	if x.Reply.BodyState == run.Whole {
		framingOf(x.Reply.Headers).setDecoded(&x.Reply, x.Reply.Body)
	}
	markCut(&x.Reply, size)
	return reason
}

// markCut is given the size that Schemathesis states for a body that passed max-recorded-payload-size.
func markCut(m *run.Message, size int64) {
	if m.BodyState.Complete() && size > int64(len(m.Body)) {
		m.BodyState, m.FullLength = run.Cut, size
	}
}

// readHeaderMap reads an object of names, each with a value or a list of them.
func readHeaderMap(b *batch, m *run.Message) {
	c := &b.json
	if c.Peek() != '{' {
		c.Skip()
		return
	}
	for more := c.Object(); more; more = c.More() {
		name := c.Key()
		if c.Peek() != '[' {
			b.addHeader(name, c.Scalar())
			continue
		}
		for more := c.Array(); more; more = c.Next() {
			b.addHeader(name, c.Scalar())
		}
	}
	b.takeHeaders(m, run.Whole)
}

func readCaseBody(b *batch, m *run.Message) {
	c := &b.json
	if c.Peek() != '{' {
		m.Body, m.BodyState = c.String(), run.Whole
		return
	}
	m.BodyState = run.NotRecorded
	c.Find(func() {
		if body, ok := b.base64(c.String()); ok {
			m.Body, m.BodyState = body, run.Whole
		}
	}, "$base64")
}
