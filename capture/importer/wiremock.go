package importer

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// WireMockBodies is the folder, beside "mappings", in which WireMock keeps the bodies of replies.
const WireMockBodies = "__files"

const patternStub = "a stub that is a pattern and no request"

var stubMembers = []string{
	"id", "uuid", "name", "request", "response", "persistent", "priority", "insertionIndex", "metadata",
	"scenarioName", "requiredScenarioState", "newScenarioState", "postServeActions", "serveEventListeners",
}

// isWireMock tells a stub from a line of a gateway's log by its having no other members, and no line after it.
func isWireMock(head []byte) bool {
	if firstOf(head, "mappings") == '[' {
		return bytes.Contains(head, []byte(`"request"`))
	}
	var c jsonscan.Cursor
	c.Reset(head)
	for more := c.Object(); more; more = c.More() {
		if !slices.Contains(stubMembers, string(c.Key())) && c.OK() {
			return false
		}
		c.Skip()
	}
	if c.Short() {
		return firstOf(head, "request", "response") == '{'
	}
	return c.AtEnd() && firstOf(head, "request") == '{' && firstOf(head, "response") == '{'
}

func readWireMock(s *session, in *stream) error {
	s.summary.Source.Creator = "WireMock"
	s.gap("A stub has only the request headers that it matches on, and no origin. It may have been written by hand.")
	return s.readSuite(in, parseWireMock)
}

func parseWireMock(b *batch) error {
	documents, err := b.readDocuments()
	if err != nil {
		return err
	}
	if len(documents) != 1 || documents[0].first("mappings", "request") == nil {
		return errors.New("it holds no stub")
	}
	if list := documents[0].get("mappings"); list != nil {
		documents = list.items()
	}
	for _, stub := range documents {
		x := b.begin()
		x.SourceID = string(stub.first("id", "uuid").text())
		b.settle(0, cmp.Or(readStubRequest(b, x, stub.get("request")), readStubReply(b, x, stub.get("response"))))
	}
	return nil
}

func readStubRequest(b *batch, x *run.Exchange, request *node) string {
	method, url := request.get("method").text(), stubURL(request)
	if url == nil || len(method) == 0 || string(method) == "ANY" {
		return patternStub
	}
	for name, matcher := range request.get("headers").members {
		if value := matcher.get("equalTo").text(); value != nil {
			b.addHeader([]byte(name), value)
		}
	}
	if len(b.headers) > 0 {
		b.takeHeaders(&x.Request, run.Cut)
	}
	m := &x.Request
	if slices.Contains([]string{"GET", "HEAD"}, string(method)) {
		m.BodyState = run.Whole
	}
	for _, matcher := range request.get("bodyPatterns").items() {
		switch exact := matcher.first("equalTo", "equalToJson", "equalToXml"); {
		case exact != nil:
			m.Body, m.BodyState = exact.textOrJSON(), run.Whole
		case matcher.get("binaryEqualTo") != nil:
			setBase64Body(b, m, matcher.get("binaryEqualTo").text())
		case matcher.get("anything") == nil: // The recorder writes this for a multipart body.
			return patternStub
		}
	}
	return b.setRequestLine(x, method, url)
}

// stubURL is nil unless the stub matches just one URL.
func stubURL(request *node) []byte {
	if url := request.get("url").text(); url != nil {
		return url
	}
	path, parameters := request.get("urlPath").text(), request.get("queryParameters")
	if path == nil || !parameters.isMap() {
		return nil
	}
	url, separator := string(path), "?"
	for name, matcher := range parameters.members {
		matchers := []*node{matcher}
		if list := matcher.get("hasExactly"); list != nil {
			matchers = list.items()
		}
		for _, m := range matchers {
			if m.get("equalTo") == nil {
				return nil
			}
			url += separator + httptext.Encoded(name) + "=" + httptext.Encoded(string(m.get("equalTo").text()))
			separator = "&"
		}
	}
	return []byte(url)
}

func readStubReply(b *batch, x *run.Exchange, reply *node) string {
	if reply == nil || reply.first("fault", "proxyBaseUrl") != nil {
		return "a stub that has no reply of its own"
	}
	m := &x.Reply
	x.StatusText = string(reply.get("statusMessage").text())
	b.setHeaders(m, reply.get("headers"), run.Whole)
	m.Body, m.BodyState = reply.get("body").text(), run.Whole
	switch {
	case reply.get("jsonBody") != nil:
		m.Body = reply.get("jsonBody").textOrJSON()
	case reply.get("base64Body") != nil:
		setBase64Body(b, m, reply.get("base64Body").text())
	case reply.get("bodyFileName") != nil:
		b.newest().replyFile = bodyFile{wireMockRoot(b.file), WireMockBodies, string(reply.get("bodyFileName").text())}
	}
	if len(reply.get("transformers").items()) > 0 {
		m.BodyState = run.Lossy
	}
	return setStatus(x, reply.get("status").integer(200))
}

func setBase64Body(b *batch, m *run.Message, text []byte) {
	m.Body, m.BodyState = nil, run.NotRecorded
	if body, ok := b.base64(text); ok {
		m.Body, m.BodyState = body, run.Whole
	}
}

// wireMockRoot is the folder that holds the "mappings" that a stub lies in, or else the stub's own folder.
func wireMockRoot(stub string) string {
	if stub == Stdin {
		return ""
	}
	stub, _ = filepath.Abs(stub)
	for dir := filepath.Dir(stub); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "mappings" {
			return filepath.Dir(dir)
		}
	}
	return filepath.Dir(stub)
}
