package facts

import (
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/table"
)

// exchangeProbe names the operation, and copies the narrow columns that most queries want, which
// spares them a join with the segments.
func exchangeProbe(setting *setting) ([]column, func(*subject)) {
	var (
		seq                                         int64
		sentAt                                      time.Time
		elapsed, status                             optional
		method, origin, path, name, template        string
		outcome, ending, timedOut, intent, mutation string
		declared, redirected                        truth
	)
	return []column{
			integer("seq", "", &seq),
			moment("sent_at", "", &sentAt),
			{Column: table.Int64("elapsed_nanos", elapsed.get, nil)},
			text("method", "", &method),
			text("origin", "", &origin),
			text("outcome", "", &outcome),
			{Column: table.Int32("status", status.get, nil)},
			text("ending", "", &ending),
			text("timed_out_waiting_for", "", &timedOut),
			text("intent", "", &intent),
			text("mutation", "", &mutation),
			text("path", "The target without its query.", &path),
			text("operation", "The operation's name; NULL if the request fits none.", &name),
			text("template", "The operation's path template.", &template),
			flag("declared", "Whether the document declares the operation or, with no document, the recording names it.", &declared),
			flag("reply_redirected", "Whether the reply may be that of another URL, reached by a hidden redirect.", &redirected),
		}, func(s *subject) {
			x := s.Exchange
			seq, sentAt = x.Seq, x.SentAt
			elapsed, status = optional{int64(x.Elapsed), x.Timed}, optional{int64(x.Status), x.Status != 0}
			outcome, ending, timedOut, intent, mutation = string(x.Outcome), string(x.Ending), string(x.TimedOut), string(x.Intent), x.Mutation
			method, origin, path, name, template = whole(x.Method), whole(x.Origin), readable(s.path), s.name, ""
			if s.operation != nil {
				template = s.operation.Template
			}
			declared = known(s.operation != nil || setting.document == nil && name != "")
			redirected = known(setting.source.RedirectsHidden && isUnaskedPage(x))
		}
}

// isUnaskedPage reports whether a request that admitted no HTML was served a page, as it would be at the
// end of a redirect to a login.
func isUnaskedPage(x *run.Exchange) bool {
	if !x.Succeeded() || httptext.Essence(string(x.Reply.Headers.Get("Content-Type"))) != "text/html" {
		return false
	}
	accept := strings.ToLower(string(x.Request.Headers.Get("Accept")))
	return accept != "" && !strings.Contains(accept, "html") && !strings.Contains(accept, "*")
}

// hasBody says whether a request or reply had at least one byte of body.
func hasBody(m *run.Message) truth {
	switch {
	case len(m.Body) > 0 || m.FullLength > 0:
		return yes
	case m.BodyState.Complete():
		return no
	}
	switch length := m.Headers.Get("Content-Length"); {
	case string(length) == "0":
		return no
	case len(length) > 0:
		return yes
	}
	return unknown
}

func requestHasBody(x *run.Exchange) truth {
	has := hasBody(&x.Request)
	if has == unknown && x.Request.HeadersState.Complete() && x.Request.Headers.Get("Transfer-Encoding") == nil && x.Request.Headers.Get("Content-Type") == nil {
		return no
	}
	return has
}

func replyHasBody(x *run.Exchange) truth {
	// The Content-Length of these describes a body that is not sent.
	if len(x.Reply.Body) == 0 && (x.Method == "HEAD" || x.Status == 304) {
		return no
	}
	if has := hasBody(&x.Reply); x.Status != 204 || len(x.Reply.Body) > 0 || has == no {
		return has
	}
	return unknown
}

// lastText turns bytes into a string, with no allocation when they repeat.
type lastText [8]string

func (known *lastText) of(b []byte) string {
	slot := &known[len(b)%len(known)]
	if *slot != string(b) {
		*slot = string(b)
	}
	return *slot
}
