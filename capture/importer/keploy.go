package importer

import (
	"bytes"
	"cmp"

	"github.com/rejudge/rejudge/capture/run"
)

// isKeploy is false for Keploy's reports, which have no kind, and for its mocks, which are the calls that
// the API made to other services.
func isKeploy(head []byte) bool {
	head = head[:min(len(head), 1024)]
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	return has("version: api.keploy") && has("\nkind: ") && has("\nspec:") && !has("\nname: mock")
}

func readKeploy(s *session, in *stream) error {
	s.summary.Source.Creator = "Keploy"
	s.gap("Keploy keeps no request that got no reply, and joins the values of a repeated header.")
	return s.readSuite(in, parseKeploy)
}

func parseKeploy(b *batch) error {
	cases, err := b.readDocuments()
	for _, testCase := range cases {
		b.settle(0, readKeployCase(b, b.begin(), testCase))
	}
	return err
}

func readKeployCase(b *batch, x *run.Exchange, testCase *node) string {
	if string(testCase.get("kind").text()) != "Http" {
		return "a case that is not HTTP"
	}
	request, reply := testCase.get("spec", "req"), testCase.get("spec", "resp")
	if request == nil {
		return noRequest
	}
	x.SourceID = string(testCase.get("name").text())
	x.StatusText = string(reply.get("status_message").text())
	// A time that Keploy does not know is written as the year 1, which is the zero time here too.
	x.SentAt = parseTime(request.get("timestamp").text())
	setEnd(x, parseTime(reply.get("timestamp").text()))
	setKeployMessage(b, &x.Request, request)
	setKeployMessage(b, &x.Reply, reply)
	return cmp.Or(
		b.setRequestLine(x, request.get("method").text(), request.get("url").text()),
		setStatus(x, reply.get("status_code").integer(0)))
}

func setKeployMessage(b *batch, m *run.Message, message *node) {
	b.setHeaders(m, message.get("header"), run.Whole)
	// A multipart form or a large body is kept in some other member, and leaves this one empty.
	keptElsewhere := len(message.get("form").items()) > 0 || len(message.get("binary").text()) > 0 ||
		message.get("body_ref").isMap() || string(message.get("body_skipped").text()) == "true"
	m.Body = message.get("body").text()
	if len(m.Body) > 0 || m.Body != nil && !keptElsewhere {
		m.BodyState = run.Whole
	}
	// "keploy templatize" puts in placeholders such as {{int .id}}, which need not stand within quotes.
	if bytes.Contains(m.Body, []byte("{{")) {
		m.BodyState = run.Lossy
	}
}
