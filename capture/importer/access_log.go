package importer

import (
	"bytes"
	"regexp"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// accessLine is the start of a line in the common or combined log format of nginx and Apache, which may
// begin with a virtual host. Its groups are the time, the quoted request line and the status.
var accessLine = regexp.MustCompile(`^\S+ \S+ [^\["]+ \[([^\]]+)\] ("(?:[^"\\]|\\.)*") (\d{3}) [\d-]`)

const accessTime = "02/Jan/2006:15:04:05 -0700"

func isAccessLog(head []byte) bool { return accessLine.Match(head) }

func readAccessLog(s *session, in *stream) error {
	s.summary.Source.Credentials = run.CredentialsRemoved
	s.gap("The log holds only the request line, the status and the time in whole seconds.")
	return s.readEntries(in, layout{boundary: lineBoundary, parse: parseAccessLog})
}

func parseAccessLog(b *batch) {
	for at := 0; at < len(b.data); {
		line, next := nextLine(b.data, at)
		fields := accessLine.FindSubmatch(line)
		if fields == nil && b.data[next-1] != '\n' {
			b.fail(next, cutShort)
			return
		}
		if len(line) > 0 {
			b.settle(at, readAccessLine(b, b.begin(), fields))
		}
		at = next
	}
}

func readAccessLine(b *batch, x *run.Exchange, fields [][]byte) string {
	if fields == nil {
		return "a line in another format"
	}
	x.SentAt, _ = time.Parse(accessTime, string(fields[1]))
	// An escape such as \xC3 stands for a byte, where unquote takes it for a character.
	line, _ := b.unquote(fields[2])
	if bytes.Contains(fields[2], []byte(`\x`)) {
		line, _ = b.latin1(line)
	}
	method, target, protocol := splitRequestLine(line)
	x.Protocol = protocolNamed(protocol)
	if reason := b.setRequestLine(x, method, target); reason != "" {
		return reason
	}
	return setLoggedStatus(x, &node{scalar: fields[3]})
}

func splitRequestLine(line []byte) (method, target, protocol []byte) {
	method, target, _ = bytes.Cut(line, []byte(" "))
	if at := bytes.LastIndex(target, []byte(" HTTP/")); at >= 0 {
		target, protocol = target[:at], target[at+1:]
	}
	return method, target, protocol
}

// setLoggedStatus knows the codes that nginx and Kong log for a request that got no reply.
func setLoggedStatus(x *run.Exchange, status *node) string {
	switch code := status.integer(-1); code {
	case 499:
		x.Ending, x.Reason = run.Abandoned, "the client closed the connection (logged as 499)"
	case 444:
		x.Ending, x.Reason = run.Closed, "the gateway closed the connection (logged as 444)"
	case 0:
	default:
		return setStatus(x, code)
	}
	x.Outcome, x.Reply = run.Failed, run.Message{}
	return ""
}
