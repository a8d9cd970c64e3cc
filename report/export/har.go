package export

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// harEntry has every member that HAR 1.2 requires. A size of -1 is unknown.
type harEntry struct {
	StartedDateTime string      `json:"startedDateTime"`
	Time            float64     `json:"time"`
	Request         harRequest  `json:"request"`
	Response        harResponse `json:"response"`
	Cache           struct{}    `json:"cache"`
	Timings         struct {
		Send    float64 `json:"send"`
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	} `json:"timings"`
	Extension importer.HARExtension `json:"_rejudge"`
}

type harMessage struct {
	HTTPVersion string          `json:"httpVersion"`
	Cookies     [0]struct{}     `json:"cookies"`
	Headers     []report.Header `json:"headers"`
	HeadersSize int             `json:"headersSize"`
	BodySize    int64           `json:"bodySize"`
}

type harRequest struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	harMessage
	QueryString []report.Header `json:"queryString"`
	PostData    *harPostData    `json:"postData,omitempty"`
}

type harResponse struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	harMessage
	Content struct {
		Size int64 `json:"size"`
		harBody
	} `json:"content"`
	RedirectURL string `json:"redirectURL"`
	Error       string `json:"_error,omitempty"`
}

type harBody struct {
	MimeType string  `json:"mimeType"`
	Text     *string `json:"text,omitempty"`
	Encoding string  `json:"encoding,omitempty"`
}

// harPostData has no member for an encoding in HAR 1.2, so ours is marked as an extension.
type harPostData struct {
	MimeType string  `json:"mimeType"`
	Text     *string `json:"text"`
	Encoding string  `json:"_encoding,omitempty"`
}

func (w *writer) har(traffic Traffic) error {
	if err := w.json(`{"log":{"version":"1.2","creator":`, report.Release{Name: "rejudge", Version: traffic.Version}, ","); err != nil {
		return err
	}
	source := traffic.Source
	source.Command = ""
	if err := w.json(`"_rejudge":`, source, `,"entries":[`); err != nil {
		return err
	}
	separator := "\n"
	err := each(traffic, func(x *run.Exchange) error {
		defer func() { separator = ",\n" }()
		return w.json(separator, newHAREntry(x), "")
	})
	if err == nil {
		_, err = w.WriteString("\n]}}\n")
	}
	return err
}

func newHAREntry(x *run.Exchange) *harEntry {
	e := &harEntry{Time: float64(x.Elapsed) / float64(time.Millisecond), Extension: importer.ExtensionOf(x)}
	e.Timings.Wait = e.Time
	e.StartedDateTime = cmp.Or(x.SentAt, time.Unix(0, 0)).UTC().Format("2006-01-02T15:04:05.000000Z")
	e.Request = harRequest{Method: x.Method, URL: harURL(x), harMessage: newHARMessage(x, &x.Request), QueryString: harQuery(x.Target)}
	if e.Request.URL != x.URL() {
		e.Extension.Origin, e.Extension.Target = new(x.Origin), new(asText(x.Target))
	}
	if len(x.Request.Body) > 0 {
		e.Request.PostData = new(harPostData(newHARBody(&x.Request)))
	}
	reply := &e.Response
	reply.Status, reply.StatusText, reply.harMessage = x.Status, x.StatusText, newHARMessage(x, &x.Reply)
	reply.Content.Size, reply.Content.harBody = bodyLength(&x.Reply), newHARBody(&x.Reply)
	reply.RedirectURL = string(x.Reply.Headers.Get("Location"))
	if x.Outcome != run.Answered {
		reply.Error = cmp.Or(x.Reason, string(x.Ending), string(x.Outcome))
	}
	return e
}

func newHARMessage(x *run.Exchange, m *run.Message) harMessage {
	message := harMessage{HTTPVersion: x.Protocol, Headers: report.HeaderList(m.Headers), HeadersSize: -1, BodySize: bodyLength(m)}
	if m.BodyState == run.Decoded {
		message.BodySize = -1
	}
	return message
}

func bodyLength(m *run.Message) int64 {
	if m.BodyState == run.NotRecorded {
		return cmp.Or(m.FullLength, -1)
	}
	return max(m.FullLength, int64(len(m.Body)))
}

func newHARBody(m *run.Message) harBody {
	body := harBody{MimeType: string(m.Headers.Get("Content-Type"))}
	switch {
	case m.BodyState == run.NotRecorded && len(m.Body) == 0:
	case utf8.Valid(m.Body):
		body.Text = new(string(m.Body))
	default:
		body.Text, body.Encoding = new(base64.StdEncoding.EncodeToString(m.Body)), "base64"
	}
	return body
}

// unknownOrigin stands in where a recording has none, since HAR wants an absolute URL. RFC 2606 keeps the
// name from ever being a real host's.
const unknownOrigin = "http://unknown.invalid"

// notInURL finds an escape, or a character that a URL's path and query may not hold.
var notInURL = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w.~!$&'()*+,;=:@/?-]`)

// harURL is a valid absolute URL, which a server reads as it would the exchange's own.
func harURL(x *run.Exchange) string {
	origin := x.Origin
	if parsed, err := url.Parse(origin); err != nil || parsed.Host == "" {
		origin = unknownOrigin
	}
	target := notInURL.ReplaceAllStringFunc(x.Target, func(found string) string {
		if len(found) == len("%00") && found[0] == '%' {
			return found
		}
		return httptext.Encoded(found)
	})
	return origin + "/" + strings.TrimPrefix(target, "/")
}

// asText percent-encodes the bytes that JSON cannot hold, which a server reads alike.
func asText(target string) string {
	if utf8.ValidString(target) {
		return target
	}
	var out []byte
	for _, c := range []byte(target) {
		if c < utf8.RuneSelf {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out)
}

func harQuery(target string) []report.Header {
	pairs := []report.Header{}
	_, query, _ := strings.Cut(target, "?")
	for name, value := range httptext.DecodedFields(query) {
		pairs = append(pairs, report.Header{Name: name, Value: value})
	}
	return pairs
}
