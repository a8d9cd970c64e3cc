package report

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/run"
)

// Interaction is an exchange in the shape of RESTest's exchange document.
type Interaction struct {
	ID       string   `json:"id"`
	SentAt   Moment   `json:"sentAt"`
	Elapsed  Duration `json:"elapsed"`
	TestCase TestCase `json:"testCase"`
	Request  Request  `json:"request"`
	Outcome  Outcome  `json:"outcome"`
}

// TestCase is what the tool said of its request. A recording holds no parameters apart from the
// request itself, so ours lists none.
type TestCase struct {
	ID         string            `json:"id"`
	Operation  OperationName     `json:"operation"`
	Parameters []json.RawMessage `json:"parameters"`
	Body       json.RawMessage   `json:"body,omitempty"`
	Intent     run.Intent        `json:"intent"`
	Mutation   json.RawMessage   `json:"mutation,omitempty"`
	Sequence   json.RawMessage   `json:"sequence,omitempty"`
}

// Request is what was sent.
type Request struct {
	Method  string   `json:"method"`
	URL     string   `json:"url"`
	Headers []Header `json:"headers"`
	Body    *Body    `json:"body,omitempty"`
}

// Outcome is what came of a request.
type Outcome struct {
	Kind               run.Outcome `json:"kind"`
	Reason             string      `json:"reason,omitempty"`
	TimedOutWaitingFor run.Wait    `json:"timedOutWaitingFor,omitempty"`
	Status             int         `json:"status,omitempty"`
	StatusText         string      `json:"statusText,omitempty"`
	Protocol           string      `json:"protocol,omitempty"`
	Headers            []Header    `json:"headers,omitzero"`
	Body               *Body       `json:"body,omitempty"`
	// BodyNotRecorded tells an unknown body from an empty one.
	BodyNotRecorded bool `json:"bodyNotRecorded,omitempty"`
}

// Header is one line of a header list.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Body has Text if it is UTF-8, and Base64 if not.
type Body struct {
	MediaType string  `json:"mediaType"`
	Text      *string `json:"text,omitempty"`
	Base64    []byte  `json:"base64,omitempty"`
	// WireLength is the full length of a body that was cut.
	WireLength int64 `json:"wireLength,omitempty"`
}

// NewInteraction describes x, with each body cut at mostBytes. It masks nothing.
func NewInteraction(x *run.Exchange, operation OperationName, mostBytes int) Interaction {
	id := cmp.Or(x.SourceID, strconv.FormatInt(x.Seq, 10))
	in := Interaction{
		ID:      id,
		SentAt:  Moment{x.SentAt},
		Elapsed: Duration(x.Elapsed),
		TestCase: TestCase{
			ID: id, Operation: operation, Parameters: []json.RawMessage{}, Intent: cmp.Or(x.Intent, run.UnknownIntent),
			Mutation: rawJSON(x.Mutation), Sequence: rawJSON(x.Series),
		},
		Request: Request{x.Method, x.URL(), HeaderList(x.Request.Headers), newBody(&x.Request, mostBytes)},
		Outcome: Outcome{Kind: x.Outcome, Reason: cmp.Or(x.Reason, string(x.Ending)), TimedOutWaitingFor: x.TimedOut},
	}
	if o := &in.Outcome; x.Outcome != run.Failed {
		o.Status, o.StatusText, o.Protocol = x.Status, x.StatusText, strings.ToLower(x.Protocol)
		o.Headers, o.Body = HeaderList(x.Reply.Headers), newBody(&x.Reply, mostBytes)
		o.BodyNotRecorded = x.Reply.BodyState == run.NotRecorded
	}
	return in
}

func rawJSON(text string) json.RawMessage {
	if raw := []byte(text); json.Valid(raw) {
		return raw
	}
	return nil
}

// HeaderList lists headers in their order, with their repeats.
func HeaderList(headers run.Headers) []Header {
	list := []Header{}
	for name, value := range headers.All() {
		list = append(list, Header{string(name), string(value)})
	}
	return list
}

func newBody(m *run.Message, mostBytes int) *Body {
	body := &Body{MediaType: string(m.Headers.Get("Content-Type"))}
	if len(m.Body) == 0 && (body.MediaType == "" || m.BodyState == run.NotRecorded) {
		return nil
	}
	kept := head(m.Body, mostBytes)
	text := kept
	if len(kept) < len(m.Body) || m.BodyState == run.Cut {
		body.WireLength = max(m.FullLength, int64(len(m.Body)))
		// A cut through a character must not turn text into base64.
		for len(text) > 0 && len(kept)-len(text) < utf8.UTFMax-1 && !utf8.Valid(text) {
			text = text[:len(text)-1]
		}
	}
	if utf8.Valid(text) {
		body.Text = new(string(text))
	} else {
		body.Base64 = append([]byte{}, kept...)
	}
	return body
}
