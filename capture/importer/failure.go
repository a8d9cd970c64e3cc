package importer

import (
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// causes are the words in which Chromium, mitmproxy, Node and Python report a failure, in lower case.
// The first that fits decides. A bare "timed out" is not among them: it may mean the connection.
var causes = [...]struct {
	words    string
	ending   run.Ending
	timedOut run.Wait
}{
	{"err_connection_timed_out", "", run.ForConnection},
	{"connect etimedout", "", run.ForConnection},
	{"esockettimedout", "", run.ForReply},
	{"read timed out", "", run.ForReply},
	{"refused", run.Refused, ""},
	{"connect call failed", run.Unreachable, ""},
	{"name_not_resolved", run.Unreachable, ""},
	{"internet_disconnected", run.Unreachable, ""},
	{"unreach", run.Unreachable, ""},
	{"enotfound", run.Unreachable, ""},
	{"name or service not known", run.Unreachable, ""},
	{"content_decoding_failed", run.Undecodable, ""},
	{"z_data_error", run.Undecodable, ""},
	{"z_buf_error", run.Undecodable, ""},
	{"invalid_http_response", run.NotHTTP, ""},
	{"cannot parse http response", run.NotHTTP, ""},
	{"hpe_", run.NotHTTP, ""},
	{"client disconnected", run.Abandoned, ""},
	{"err_aborted", run.Abandoned, ""},
	{"ns_binding_aborted", run.Abandoned, ""},
	{"reset", run.Reset, ""},
	{"forcibly closed", run.Reset, ""},
	{"empty_response", run.Closed, ""},
	{"closed", run.Closed, ""},
}

// setFailure records that no whole reply came. Set the status first, if one did.
func setFailure(x *run.Exchange, reason string) {
	x.Outcome, x.Reason = run.Failed, reason
	lower := strings.ToLower(reason)
	for _, c := range causes {
		if strings.Contains(lower, c.words) {
			x.Ending, x.TimedOut = c.ending, c.timedOut
			break
		}
	}
	switch {
	case x.Ending == run.Undecodable || x.Ending == run.NotHTTP:
		x.Outcome = run.Malformed
	case x.Status == 0:
		x.Reply = run.Message{}
	case x.Ending == run.Abandoned || x.TimedOut != "":
		x.Outcome = run.Malformed
	default:
		x.Outcome, x.Ending = run.Malformed, run.BrokeOff
	}
}
