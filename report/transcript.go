package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/escape"
)

// RequestText is the request much as it went on the wire, safe to print, with at most longest
// characters of its body.
func (in Interaction) RequestText(longest int) string {
	return messageText(in.Request.Method+" "+in.Request.URL, in.Request.Headers, in.Request.Body, longest)
}

// ReplyText is the same for the reply, or says why none came.
func (in Interaction) ReplyText(longest int) string {
	o := in.Outcome
	cause := cmp.Or(o.Reason, "cause not recorded")
	if o.TimedOutWaitingFor != "" {
		cause = "timed out waiting for the " + string(o.TimedOutWaitingFor)
	}
	if o.Kind == run.Failed {
		return escape.Terminal("(no reply: " + cause + ")")
	}
	start := "(no status line)"
	if o.Status != 0 {
		start = strings.TrimSpace(fmt.Sprintf("%s %d %s", strings.ToUpper(o.Protocol), o.Status, o.StatusText))
	}
	text := messageText(start, o.Headers, o.Body, longest)
	if o.BodyNotRecorded {
		text += "\n\n(the body was not recorded)"
	}
	if o.Kind == run.Malformed {
		text += "\n\n" + escape.Terminal("(the reply was malformed: "+cause+")")
	}
	return text
}

func messageText(start string, headers []Header, body *Body, longest int) string {
	lines := []string{escape.Terminal(start)}
	for _, header := range headers {
		lines = append(lines, escape.Terminal(header.Name+": "+header.Value))
	}
	if body == nil {
		return strings.Join(lines, "\n")
	}
	text := string(body.Base64)
	if body.Text != nil {
		text = *body.Text
	}
	if text != "" {
		lines = append(lines, "", escape.Lines(escape.Cut(text, max(longest, 1))))
	}
	if body.WireLength > 0 {
		lines = append(lines, "(cut; the whole body has "+Counted(body.WireLength, "byte")+")")
	}
	return strings.Join(lines, "\n")
}
