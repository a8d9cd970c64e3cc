package importer

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// VCR.py, Ruby's VCR and go-vcr write much the same cassette, in YAML or JSON.

var (
	yamlCassette = regexp.MustCompile(`(?m)^(http_)?interactions:\s+(\[\]|-(.*\n){0,3}[\s-]*(request|response):|- (request|response):)`)
	jsonCassette = regexp.MustCompile(`"(uri|url)"\s*:`)
)

func isCassette(head []byte) bool {
	if firstOf(head, "http_interactions") == '[' {
		return true
	}
	if firstOf(head, "interactions") == '[' {
		// A Pact contract has such a list too, of examples with no URL.
		return jsonCassette.Match(head) && firstOf(head, "consumer", "provider") == 0
	}
	return yamlCassette.Match(head[:min(len(head), 1024)])
}

func readCassettes(s *session, in *stream) error {
	s.summary.Source.Creator = "VCR"
	s.gap("A cassette holds no request that got no reply, and may have been edited since it was recorded.")
	return s.readSuite(in, parseCassette)
}

func parseCassette(b *batch) error {
	documents, err := b.readDocuments()
	if err != nil {
		return err
	}
	if len(documents) != 1 || documents[0].first("interactions", "http_interactions") == nil {
		return errors.New("it is not one cassette with a list of interactions")
	}
	cassette := documents[0]
	interactions := cassette.first("interactions", "http_interactions").items()
	for _, interaction := range interactions {
		b.settle(0, readCassetteEntry(b, b.begin(), interaction))
	}
	// YAML that is cut can often still be read. It then lacks the member that ends a cassette, and its
	// last interaction is unfinished.
	if cassette.first("version", "recorded_with") == nil && len(interactions) > 0 && cassette.raw == nil {
		last := interactions[len(interactions)-1]
		ending := last.get("response", "status")
		if cassette.get("http_interactions") != nil {
			ending = last.get("recorded_at")
		}
		if ending == nil || !bytes.HasSuffix(b.data, []byte("\n")) {
			return errors.New(cutShort)
		}
	}
	return nil
}

func readCassetteEntry(b *batch, x *run.Exchange, interaction *node) string {
	request, reply := interaction.get("request"), interaction.get("response")
	if request == nil {
		return noRequest
	}
	method := bytes.ToUpper(request.get("method").text())
	if reason := b.setRequestLine(x, method, withoutFragment(request.first("uri", "url").text())); reason != "" {
		return reason
	}
	// VCR.py's older cassettes of httpx have status_code and content.
	status := cmp.Or(reply.get("status", "code"), reply.first("code", "status_code"))
	if reason := setStatus(x, status.integer(0)); reason != "" {
		return reason
	}
	_, words, _ := strings.Cut(string(reply.get("status").text()), " ")
	x.StatusText = cmp.Or(string(reply.get("status", "message").text()), words)
	x.Protocol = protocolNamed(reply.first("proto", "http_version").text())
	b.setHeaders(&x.Request, request.get("headers"), run.Whole)
	b.setHeaders(&x.Reply, reply.get("headers"), run.Whole)
	setCassetteBody(b, &x.Request, request.get("body"))
	setCassetteBody(b, &x.Reply, reply.first("body", "content"))
	if len(x.Request.Body) == 0 && request.get("form").isMap() && x.Method != "GET" {
		x.Request.BodyState = run.NotRecorded // go-vcr had parsed the body as a form, and so used it up.
	}

	stamp := interaction.get("recorded_at").text()
	x.SentAt, _ = http.ParseTime(string(stamp))
	x.SentAt = cmp.Or(x.SentAt, parseTime(stamp))
	if elapsed, err := time.ParseDuration(string(reply.get("duration").text())); err == nil && elapsed > 0 {
		x.Elapsed, x.Timed = elapsed, true
	}
	return ""
}

// setCassetteBody leaves unknown what VCR.py has stored as a Python object, such as a file or a dict.
func setCassetteBody(b *batch, m *run.Message, body *node) {
	encoded := body.get("base64_string").text()
	switch {
	case len(encoded) > 0:
		decoded, ok := b.base64(bytes.Join(bytes.Fields(encoded), nil))
		if ok {
			m.Body, m.BodyState = decoded, run.Whole
		}
	case body == nil || body.text() != nil:
		m.Body, m.BodyState = body.text(), run.Whole
	case body.get("string").text() != nil || encoded != nil:
		m.Body, m.BodyState = body.get("string").text(), run.Whole
	}
}
