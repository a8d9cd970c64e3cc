package message

import (
	"strings"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Quote returns what a server error says in the server's own words, on one line and masked for sharing.
// It is empty for any other reply.
func Quote(recorded *run.Exchange, schemes []mask.Scheme) string {
	if recorded.Status/100 != 5 {
		return ""
	}
	x := *recorded
	x.Request.Body, x.Reply.Body = head(x.Request.Body), head(x.Reply.Body)
	mask.Share(&x, schemes...)
	return strings.Join(strings.Fields(said(x.Reply.Body).String()), " ")
}
