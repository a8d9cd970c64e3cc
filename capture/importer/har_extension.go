package importer

import (
	"encoding/json"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// HARExtension is what a run knows of an exchange and HAR has no member for. Written as an entry's
// "_rejudge", it makes an export import as the run it came from; a line of NDJSON has it too. The run's Source goes under the
// same name in "log", before the entries.
type HARExtension struct {
	// Origin and Target are set where an entry's url is not exactly the two together.
	Origin *string `json:"origin,omitempty"`
	Target *string `json:"target,omitempty"`

	Outcome    run.Outcome     `json:"outcome"`
	Ending     run.Ending      `json:"ending,omitempty"`
	Reason     string          `json:"reason,omitempty"`
	TimedOut   run.Wait        `json:"timedOutWaitingFor,omitempty"`
	Untimed    bool            `json:"untimed,omitempty"`
	Undated    bool            `json:"undated,omitempty"`
	Request    HARStates       `json:"request"`
	Reply      HARStates       `json:"response"`
	SourceID   string          `json:"sourceId,omitempty"`
	SourceFile string          `json:"sourceFile,omitempty"`
	Operation  string          `json:"operation,omitempty"`
	Intent     run.Intent      `json:"intent,omitempty"`
	Mutation   json.RawMessage `json:"mutation,omitempty"`
	Series     json.RawMessage `json:"series,omitempty"`
	Labels     json.RawMessage `json:"labels,omitempty"`
}

// HARStates say how faithfully a message was recorded.
type HARStates struct {
	Headers    run.State `json:"headers,omitempty"`
	Body       run.State `json:"body,omitempty"`
	FullLength int64     `json:"fullLength,omitempty"`
}

// ExtensionOf returns the extension of x's entry.
func ExtensionOf(x *run.Exchange) HARExtension {
	states := func(m *run.Message) HARStates { return HARStates{m.HeadersState, m.BodyState, m.FullLength} }
	object := func(text string) json.RawMessage {
		if text == "" || !json.Valid([]byte(text)) {
			return nil
		}
		return json.RawMessage(text)
	}
	return HARExtension{
		Outcome: x.Outcome, Ending: x.Ending, Reason: x.Reason, TimedOut: x.TimedOut, Untimed: !x.Timed, Undated: x.SentAt.IsZero(),
		Request: states(&x.Request), Reply: states(&x.Reply), SourceID: x.SourceID, Operation: x.Operation, Intent: x.Intent,
		Mutation: object(x.Mutation), Series: object(x.Series), Labels: object(x.Labels), SourceFile: x.SourceFile,
	}
}

// restore makes the exchange of an entry that rejudge exported. Nothing is inferred or skipped.
func (e *harEntry) restore(b *batch, x *run.Exchange) string {
	var ext HARExtension
	if json.Unmarshal(e.extension, &ext) != nil {
		return damagedExtension
	}
	// A fuzzer's request may have no method, or a target that is no URL.
	if b.setRequestLine(x, e.method, e.url) != "" && x.Target == "" {
		x.Method, x.Target = b.text(e.method), string(e.url)
	}
	if e.status > 0 && e.status <= 999 {
		x.Status = int(e.status)
	}
	reason := ext.restore(x)
	e.request.restore(b, &x.Request)
	e.reply.restore(b, &x.Reply)
	return reason
}

const damagedExtension = "a damaged _rejudge member"

func (ext *HARExtension) restore(x *run.Exchange) string {
	if ext.Outcome != run.Answered && ext.Outcome != run.Malformed && ext.Outcome != run.Failed {
		return damagedExtension
	}
	if ext.Origin != nil && ext.Target != nil {
		x.Origin, x.Target = *ext.Origin, *ext.Target
	}
	x.Outcome, x.Ending = ext.Outcome, ext.Ending
	x.Reason, x.TimedOut = ext.Reason, ext.TimedOut
	x.SourceID, x.SourceFile = ext.SourceID, ext.SourceFile
	x.Operation, x.Intent = ext.Operation, ext.Intent
	x.Mutation, x.Series = string(ext.Mutation), string(ext.Series)
	x.Labels = string(ext.Labels)
	if ext.Untimed {
		x.Elapsed, x.Timed = 0, false
	}
	if ext.Undated {
		x.SentAt = time.Time{}
	}
	ext.Request.restore(&x.Request)
	ext.Reply.restore(&x.Reply)
	return ""
}

func (s HARStates) restore(m *run.Message) {
	m.HeadersState, m.BodyState = s.Headers, s.Body
	m.FullLength = s.FullLength
}

func (h *harBody) restore(b *batch, m *run.Message) {
	m.Body = h.text
	if !h.base64 {
		return
	}
	var ok bool
	if m.Body, ok = b.base64(h.text); !ok {
		m.BodyState = run.Lossy
	}
}

// inherit takes over what the first source of an exported run could not show.
func (s *session) inherit(exported []byte) {
	var first run.Source
	if json.Unmarshal(exported, &first) != nil {
		return
	}
	source := &s.summary.Source
	source.Browser, source.RedirectsHidden, source.Incomplete = first.Browser, first.RedirectsHidden, first.Incomplete
	source.RepeatsDropped, source.Excerpt = first.RepeatsDropped, first.Excerpt
	source.HeadersDropped, source.QueriesDropped = first.HeadersDropped, first.QueriesDropped
	source.ManyFiles = first.ManyFiles
	source.ClockStep = first.ClockStep
	if first.Credentials == run.CredentialsRemoved {
		source.Credentials = first.Credentials
	}
}
