package importer

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

func TestAHARWithNoCredentialHasNoAnonymousCallers(t *testing.T) {
	for _, c := range []struct {
		creator, header string
		want            run.Credentials
	}{
		{"Polly.JS", "Accept", run.CredentialsRemoved},
		{"Polly.JS", "Cookie", run.CredentialsRemoved},
		{"Polly.JS", "Authorization", run.CredentialsMasked},
		{"Polly.JS", "X-Api-Key", run.CredentialsMasked},
		{"Firefox", "Cookie", run.CredentialsMasked},
	} {
		const entry = `{"request": {"method": "GET", "url": "/", "headers": [{"name": %q, "value": "a=0123456789abcdef"}]},
			"response": {"status": 200}}`
		text := fmt.Sprintf(`{"log": {"creator": {"name": %q}, "entries": [`+entry+","+entry+`]}}`, c.creator, "Host", c.header)
		if got := mustImport(t, file(t, text)).Source.Credentials; got != c.want {
			t.Errorf("%s with %s: %s", c.creator, c.header, got)
		}
	}
}

func TestSchemathesisCutsBodiesAndDropsHeaders(t *testing.T) {
	got := mustImport(t, file(t, `{"ScenarioFinished":{"recorder":{"interactions":{"a":{`+
		`"request":{"method":"PUT","uri":"http://h/a","headers":{},"body":{"$base64":"WzE="},"body_size":9},`+
		`"response":{"status_code":200,"headers":{},"content_size":7,"content":{"$base64":"WzI="}}}}}}}`+"\n"))
	got.want(t, "PUT /a cut:[1 > 200 answered cut:[2")
	request := &got.exchanges[0].Request
	if got.Source.ShowsAbsence(request, "user-agent") || !got.Source.ShowsAbsence(request, "X-Tenant") {
		t.Errorf("%+v", got.Source)
	}
}

func TestCATSAsItWritesToday(t *testing.T) {
	const headers = `"headers": [{"key": "Content-Type", "value": "Application/JSON"}]`
	dir := t.TempDir()
	for i, parts := range [][2]string{
		{`"httpMethod": "DELETE", "sendBody": true`, `"responseCode": 200, "contentLengthInBytes": 12, "jsonBody": {"a": 1}`},
		{`"httpMethod": "REPORT"`, `"responseCode": 959`},
		{`"httpMethod": "GET"`, `"responseCode": 954`},
		{`"httpMethod": "GET"`, `"responseCode": 200, "contentLengthInBytes": 2, "jsonBody": {"notAJson": "[1"}, "bodyTruncated": true`},
	} {
		write(t, filepath.Join(dir, catsFile(int64(i))), `{"testId": "t", "request": {"url": "http://h/a?sig=$$SIG&b=$$", `+
			`"payload": "[]", `+headers+", "+parts[0]+`}, "response": {`+headers+", "+parts[1]+"}}")
	}
	got := mustImport(t, dir)
	const target = " /a?sig=" + run.Mask + "&b=$$ "
	got.want(t,
		"DELETE"+target+`whole:[] > 200 answered whole:{"a":1}`,
		"REPORT"+target+"whole:[] > 0 failed -",
		"GET"+target+"whole: > 0 failed -",
		"GET"+target+"whole: > 200 answered cut:[1")
	read := got.exchanges[3]
	if len(read.Request.Headers) > 0 || read.Reply.HeadersState != run.Whole || !got.Source.RedirectsHidden {
		t.Errorf("%+v", read)
	}
}

func TestRESTgymHeaders(t *testing.T) {
	const lines = "A: it's\r\nB: \"\\\r\n"
	for text, want := range map[string]string{
		lines:                        lines,
		`{'A': "it's", 'B': '"\\'}`:  lines,
		`{"A": "it's", "B": "\"\\"}`: lines,
		`Headers[(b'A', b"it's"), (b'B', b'"\\')]`: lines,
		`{'A': 'cut', 'B`:                          "",
		`<Headers object at: 0x1>`:                 "",
		``:                                         "",
	} {
		var m run.Message
		readRESTgymHeaders(new(batch), &m, text)
		if string(m.Headers) != want || m.HeadersState.Complete() != (want != "") {
			t.Errorf("%s gave %q, %s", text, m.Headers, m.HeadersState)
		}
	}
}

func FuzzRESTgymHeaders(f *testing.F) {
	f.Add(`{'A': "it's", 'B': '"\\'}`)
	f.Fuzz(func(t *testing.T, text string) {
		var m run.Message
		readRESTgymHeaders(new(batch), &m, text)
		if len(m.Headers) > 0 && !strings.Contains(string(m.Headers), ":") {
			t.Errorf("%q are no headers", m.Headers)
		}
	})
}
