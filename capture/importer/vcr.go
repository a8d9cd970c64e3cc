package importer

import (
	"bytes"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// Schemathesis prints its cassette from a template, a value to a line, and up to 4.9 does not
// escape apostrophes, so the file need not be YAML. It is read by that template's lines.

const vcrList = "http_interactions:"

func isVCR(head []byte) bool {
	return bytes.HasPrefix(head, []byte("command: ")) && bytes.Contains(head, []byte("\nrecorded_with: ")) &&
		bytes.Contains(head, []byte("Schemathesis"))
}

func readVCR(s *session, in *stream) error {
	s.describeSchemathesis()
	head := in.peek(headSize)
	list := bytes.Index(head, []byte("\n"+vcrList))
	if list < 0 {
		return fmt.Errorf("%s is not a whole Schemathesis cassette: it has no %s line", s.file, vcrList)
	}
	for line := range bytes.Lines(head[:list]) {
		key, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(": "))
		if len(value) > 1 && value[0] == '\'' {
			value = value[1 : len(value)-1]
		}
		switch string(key) {
		case "command":
			s.summary.Source.Command = s.masker.Text(string(value))
		case "recorded_with":
			s.summary.Source.Creator = string(value)
		}
	}
	var major, minor int
	_, _ = fmt.Sscanf(s.summary.Source.Creator, "Schemathesis %d.%d", &major, &minor)
	doubles := major > 4 || major == 4 && minor > 9
	_, first := nextLine(head, list+1)
	in.take(first)
	return s.readEntries(in, layout{
		noun:     "interaction",
		boundary: func(data []byte) int { return bytes.LastIndex(data, []byte("\n- ")) + 1 },
		parse:    func(b *batch) { parseVCR(b, doubles) },
	})
}

// vcrInteraction is one item of the list, as far as it has been read.
type vcrInteraction struct {
	*batch
	x *run.Exchange
	// section and part are the names that the current line lies under.
	section, part []byte
	message       *run.Message
	body          *vcrBody
	header        []byte

	method, url, mode, phase []byte
	status                   int64
	request, reply           vcrBody
	// ended is set by the line that the template ends with.
	ended   bool
	doubles bool
	flaw    string
}

type vcrBody struct {
	text, charset []byte
	exact         bool
	// fullLength is given for a body of which only the start was kept.
	fullLength int64
}

// parseVCR is told whether the writer may be one of those after 4.9, of which the later double an apostrophe in a URL.
func parseVCR(b *batch, doubles bool) {
	for at := jsonscan.SkipSpace(b.data, 0); at < len(b.data); {
		v, start := vcrInteraction{batch: b, x: b.begin(), doubles: doubles}, at
		if !bytes.HasPrefix(b.data[at:], []byte("- ")) {
			v.flaw = "an interaction is missing"
		}
		for v.flaw == "" && at < len(b.data) && (at == start || b.data[at] != '-') {
			line, next := nextLine(b.data, at)
			if v.readLine(line); v.flaw == "" {
				at = next
			}
		}
		if v.flaw == "" && !v.ended {
			v.flaw = "the interaction is unfinished"
		}
		if v.flaw != "" {
			if _, next := nextLine(b.data, at); b.last && next == len(b.data) {
				v.flaw = cutShort
			}
			b.drop()
			b.fail(at, v.flaw)
			return
		}
		b.settle(start, v.finish())
	}
}

func (v *vcrInteraction) readLine(line []byte) {
	indent := 0
	for indent < len(line) && (line[indent] == ' ' || indent == 0 && line[0] == '-') {
		indent++
	}
	if line = line[indent:]; len(line) == 0 || indent > 2 && string(v.section) == "checks" {
		return
	}
	if string(v.part) == "headers" && v.message != nil {
		if indent > 4 {
			v.readHeader(line)
			return
		}
		v.takeHeaders(v.message, run.Whole)
	}
	key, value, found := bytes.Cut(line, []byte(":"))
	value = bytes.TrimLeft(value, " ")
	switch {
	case indent < 2 || !found && (indent == 2 || v.message != nil):
		v.flaw = "this line is not as Schemathesis writes it; a cassette that another program has saved again cannot be read"
	case indent == 2:
		v.section, v.part, v.message, v.body = key, nil, nil, nil
		v.readSection(value)
	case indent == 4:
		v.part = key
		v.readPart(value)
	case v.body == nil:
	case string(key) == "code":
		v.status = jsonscan.ParseInt(v.scalar(value), 0)
	case string(key) == "message":
		v.x.StatusText = v.text(v.scalar(value))
	case string(key) == "encoding":
		v.body.charset = v.scalar(value)
	case string(key) == "string":
		v.body.text = v.scalar(value)
	case string(key) == "base64_string":
		if v.body.text, v.body.exact = v.base64(v.scalar(value)); !v.body.exact {
			v.flaw = "the body is not base64"
		}
	}
}

func (v *vcrInteraction) readSection(value []byte) {
	switch string(v.section) {
	case "id":
		v.x.SourceID = string(v.scalar(value))
	case "recorded_at":
		v.x.SentAt = parseTime(v.scalar(value))
	case "elapsed":
		setElapsed(v.x, jsonscan.ParseFloat(v.scalar(value), -1), time.Second)
	case "data_generation_method":
		v.mode = v.scalar(value)
	case "phase":
		v.phase = v.scalar(value)
	case "request":
		v.message, v.body = &v.x.Request, &v.request
	case "response":
		if v.ended = string(value) == "null"; v.ended {
			v.x.Outcome = run.Failed
		}
		v.message, v.body = &v.x.Reply, &v.reply
	}
}

func (v *vcrInteraction) readPart(value []byte) {
	switch part := string(v.part); {
	case part == "mode" && string(v.section) == "generation":
		v.mode = v.scalar(value)
	case part == "name" && string(v.section) == "phase":
		v.phase = v.scalar(value)
	case v.message == nil:
	case part == "uri":
		if v.url = v.scalar(value); v.doubles && bytes.Count(v.url, []byte("'")) == 2*bytes.Count(v.url, []byte("''")) {
			v.url = bytes.ReplaceAll(v.url, []byte("''"), []byte("'"))
		}
	case part == "truncated_from":
		v.body.fullLength = jsonscan.ParseInt(value, 0)
	case part == "method":
		v.method = v.scalar(value)
	case part == "elapsed":
		setElapsed(v.x, jsonscan.ParseFloat(v.scalar(value), -1), time.Second)
	case part == "http_version":
		v.x.Protocol, v.ended = protocolNamed(v.scalar(value)), len(value) > 0
	}
}

func (v *vcrInteraction) readHeader(line []byte) {
	if value, isValue := bytes.CutPrefix(line, []byte("- ")); isValue {
		v.addHeader(v.header, v.scalar(value))
		return
	}
	name := bytes.TrimSuffix(line, []byte(":"))
	if len(name) > 1 && name[0] == '"' {
		name = name[1 : len(name)-1]
	}
	v.header = name
}

// scalar takes an apostrophe inside single quotes as it stands.
func (v *vcrInteraction) scalar(text []byte) []byte {
	switch n := len(text); {
	case n == 0 || string(text) == "null" || string(text) == "~":
		return nil
	case text[0] == '\'' && n > 1 && text[n-1] == '\'':
		return text[1 : n-1]
	case text[0] != '\'' && text[0] != '"':
		return text
	}
	value, ok := v.unquote(text)
	if !ok {
		v.flaw = "a quoted value is unfinished or has an unknown escape"
	}
	return value
}

func (v *vcrInteraction) finish() string {
	x := v.x
	x.Labels = v.schemathesisLabels(v.mode, v.phase)
	stampedAtEnd(x)
	if reason := v.setRequestLine(x, v.method, withoutFragment(v.url)); reason != "" {
		return reason
	}
	if v.setBody(&x.Request, v.request, false); x.Outcome == run.Failed {
		return ""
	}
	reason := setStatus(x, v.status)
	v.setBody(&x.Reply, v.reply, bodiless(x))
	return reason
}

func (v *vcrInteraction) setBody(m *run.Message, body vcrBody, mayLackBody bool) {
	f := framingOf(m.Headers)
	length := f.plainLength()
	if body.exact || mayLackBody {
		length = -1
	}
	// Python reads any text/* of no stated charset as Latin-1.
	if run.SameName(body.charset, "ISO-8859-1") && !body.exact && utf8.RuneCount(body.text) < len(body.text) {
		if original, ok := v.latin1(body.text); ok {
			body.text = original
		}
	}
	if f.setText(m, body.text, length); body.fullLength > 0 {
		m.BodyState, m.FullLength = run.Cut, body.fullLength
	}
}
