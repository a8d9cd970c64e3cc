package importer

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

const (
	// stampLength is that of the time that begins a line of a network log.
	stampLength = len("2006-01-02 15:04:05.000")
	sending     = ": Sending: "
	received    = ": Received: "
)

func isRESTlerLog(head []byte) bool {
	for line := range bytes.Lines(head) {
		if isStamped(line) && bytes.HasPrefix(line[stampLength:], []byte(sending)) ||
			bytes.HasPrefix(line, []byte("Generation-")) && bytes.Contains(line, []byte(": Rendering Sequence-")) {
			return true
		}
	}
	return false
}

func isStamped(line []byte) bool {
	return len(line) > stampLength && line[4] == '-' && line[10] == ' ' && line[stampLength] == ':' && line[0]-'0' <= 9
}

// restlerLogName splits network.KIND.THREAD.N.txt into what a thread's files share, and N.
func restlerLogName(name string) (thread string, number int, ok bool) {
	parts := strings.Split(PlainName(name), ".")
	if len(parts) != 5 || parts[0] != "network" || parts[4] != "txt" {
		return "", 0, false
	}
	number, err := strconv.Atoi(parts[3])
	return parts[1] + "." + parts[2], number, err == nil
}

// joinRestlerLogs puts each thread's logs together and in order, since a reply may be in the file after
// its request. Other files stay apart, in the order given.
func joinRestlerLogs(paths []string) (groups [][]string) {
	threadOf := func(path string) (string, int) {
		if thread, number, ok := restlerLogName(filepath.Base(path)); ok {
			return filepath.Join(filepath.Dir(path), thread), number
		}
		return "", 0
	}
	var logs []string
	for _, path := range paths {
		if thread, _ := threadOf(path); thread != "" {
			logs = append(logs, path)
		} else {
			groups = append(groups, []string{path})
		}
	}
	slices.SortFunc(logs, func(a, b string) int {
		threadA, numberA := threadOf(a)
		threadB, numberB := threadOf(b)
		return cmp.Or(cmp.Compare(threadA, threadB), cmp.Compare(numberA, numberB))
	})
	previous := ""
	for _, path := range logs {
		if thread, _ := threadOf(path); thread != previous {
			groups, previous = append(groups, nil), thread
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], path)
	}
	return groups
}

// noteMissingLogs is given the files that are read as one, which are several only for a thread's logs.
func (s *session) noteMissingLogs(paths []string) {
	for i := 1; i < len(paths); i++ {
		_, before, _ := restlerLogName(filepath.Base(paths[i-1]))
		if _, number, _ := restlerLogName(filepath.Base(paths[i])); number > before+1 || IsBlank(paths[i-1]) {
			s.summary.Source.Incomplete = true
			s.gap("The log that comes before " + filepath.Base(paths[i]) + " is missing or empty, and its exchanges with it.")
		}
	}
}

func (s *session) describeRESTler() {
	s.summary.Source.Creator = "RESTler"
	s.gap("RESTler records neither the scheme nor bytes that are not UTF-8.")
}

func readRESTlerLog(s *session, in *stream) error {
	s.describeRESTler()
	s.gap("Its times are local, with no zone; they are stored as UTC.")
	return s.readEntries(in, layout{parse: parseRESTlerLog, boundary: func(data []byte) int {
		for {
			at := bytes.LastIndex(data, []byte(sending)) - stampLength
			if at <= 0 {
				return 0
			}
			if data[at-1] == '\n' && isStamped(data[at:]) {
				return at
			}
			data = data[:at+stampLength]
		}
	}})
}

func parseRESTlerLog(b *batch) {
	// waiting is the request that the next reply belongs to.
	var waiting *run.Exchange
	for at, next := 0, 0; at < len(b.data); at = next {
		var line []byte
		line, next = nextLine(b.data, at)
		if b.last && b.data[next-1] != '\n' && !mayBeWhole(line) {
			if waiting != nil && waiting.Reason == "" {
				b.drop()
			}
			b.fail(next, cutShort)
			return
		}
		if !isStamped(line) {
			continue
		}
		stamp, event := line[:stampLength], line[stampLength:]
		request, sent := bytes.CutPrefix(event, []byte(sending))
		reply, answered := bytes.CutPrefix(event, []byte(received))
		if !sent && !answered {
			if waiting != nil {
				noteRESTlerFailure(waiting, stamp, event[1:])
			}
			continue
		}
		if answered {
			request = reply
		}
		message, ok := b.unquote(request)
		switch {
		case !ok:
			if answered && waiting != nil {
				b.drop()
			}
			if b.fail(at, "the quoted message is unfinished or has an unknown escape"); b.last && next == len(b.data) {
				b.fail(next, cutShort)
			}
			return
		case sent:
			waiting = b.begin()
			waiting.SentAt = parseTime(stamp)
			reason := setRESTlerRequest(b, waiting, message)
			if b.settle(at, reason); reason != "" {
				waiting = nil
			}
		case waiting == nil:
			b.skips = append(b.skips, skipped{b.records, at, replyAlone})
		default:
			setEnd(waiting, parseTime(stamp))
			setRESTlerReply(waiting, message)
			waiting = nil
		}
	}
}

// mayBeWhole is for a last line with no line end. RESTler ends every line, but an editor may have dropped the last end.
func mayBeWhole(line []byte) bool {
	if !isStamped(line) {
		return len(bytes.TrimSpace(line)) == 0
	}
	event := string(line[stampLength:])
	return !strings.HasPrefix(sending, event) && !strings.HasPrefix(received, event)
}

const replyAlone = "a reply with no request"

func noteRESTlerFailure(x *run.Exchange, stamp, text []byte) {
	text = bytes.Trim(text, ` '"`)
	switch has := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }; {
	case x.Reason != "":
		return
	case has("Reached max req_timeout_sec"):
		x.Reason, x.TimedOut = string(text), run.ForReply
	case has("Connection error:") || has("Unknown error:"):
		setFailure(x, string(text))
	default:
		return
	}
	setEnd(x, parseTime(stamp))
}

// setRESTlerRequest leaves the exchange without a reply, until one is read.
func setRESTlerRequest(b *batch, x *run.Exchange, message []byte) string {
	wire.ParseRequest(message, x)
	x.Outcome = run.Failed
	b.setOriginFromHost(x)
	if bytes.Contains(x.Request.Body, []byte("_OMITTED_")) {
		x.Request.BodyState = run.Lossy
	}
	if x.Method == "" {
		return noMethod
	}
	return ""
}

func setRESTlerReply(x *run.Exchange, message []byte) {
	if len(message) == 0 {
		x.Ending, x.Reason = run.Closed, "the connection closed with no reply"
		return
	}
	wire.ParseReply(message, x)
	// The log drops bytes that are not UTF-8, which is all that a coded body or a short one shows.
	f := framingOf(x.Reply.Headers)
	switch {
	case x.Status == 0 || bodiless(x):
	case f.coded && len(x.Reply.Body) > 0, x.Ending == run.FramingLost && f.chunked:
		x.Outcome, x.Ending, x.Reason, x.Reply.BodyState = run.Answered, "", "", run.Lossy
	case x.Outcome == run.Answered:
		if f.setText(&x.Reply, x.Reply.Body, f.plainLength()); x.Reply.BodyState == run.Whole && int64(len(x.Reply.Body)) < f.plainLength() {
			// It may still be whole JSON, with a letter gone from a value.
			x.Reply.BodyState = run.Lossy
		}
	}
}
