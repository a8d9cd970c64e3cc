package draft

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

func failing(target, headers, body string) *run.Exchange {
	request := run.Message{Headers: run.Headers(strings.ReplaceAll(headers, "|", "\r\n")), Body: []byte(body)}
	return &run.Exchange{Seq: 1, Method: "POST", Target: target, Request: request, Status: 500}
}

func written(x *run.Exchange) string {
	return strings.ReplaceAll(x.Target+" "+string(x.Request.Headers)+string(x.Request.Body), "\r\n", "|")
}

func TestOnlyWhatMattersIsLeft(t *testing.T) {
	const parts = "--b\r\nContent-Disposition: form-data; name=\"one\"\r\n\r\nx\r\n" +
		"--b\r\nContent-Disposition: form-data; name=\"two\"\r\n\r\nboom\r\n--b--\r\n"
	for _, c := range []struct{ target, headers, body, needs, want string }{
		{"/a?x=1&sort=name&y", "Host: h|Accept: */*|", "", "sort=", "/a?sort=a Host: h|"},
		{"/a", "Cookie: a=1; b=2; c=3|X: 1|", "{}", "b=2", "/a Cookie: b=2|"},
		{"/a", "", `{"a": [1, {"b": 2, "\ud800": null}, 3], "c": "d"}`, `"\ud800"`, `/a {"a":[{"\ud800":null}]}`},
		{"/a", "", `{"n":-4711,"s":"long and dull"}`, `:-`, `/a {"n":-1}`},
		{"/a", "", `{"s":"a snow☃man"}`, `☃`, `/a {"s":"☃"}`},
		{"/a", "", `{"petId":4711}`, `petId`, `/a {"petId":4711}`},
		{"/a", "", `{"cut": "sho`, `cut`, `/a {"cut": "sho`},
		{"/a", "Content-Type: application/x-www-form-urlencoded|", "a=1&b=boom", "b=", "/a b=a"},
		{"/a", "Content-Type: multipart/form-data; boundary=b|", parts, "boom", `/a --b|Content-Disposition: form-data; name="two"||boom|--b--|`},
		{"/pets/12/toys/34", "", "", "/pets/12/", "/pets/12/toys/987654321 "},
	} {
		test := func(exchanges []*run.Exchange) Result {
			if strings.Contains(written(exchanges[0]), c.needs) {
				return Shown
			}
			return Lost
		}
		d := Reduce(
			[]*run.Exchange{failing(c.target, c.headers, c.body)},
			Options{Test: test, Failing: 1, Crashes: true, Tag: "abcdef"},
		)
		if got := written(d.Exchanges()[0]); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func FuzzStep(f *testing.F) {
	f.Add("/a?b=1&&c", "Cookie: a=1; b|oops|", `{"a":[1,{"b":"\""}], "":2}`)
	f.Fuzz(func(t *testing.T, target, headers, body string) {
		x := failing(strings.TrimRight(target, "?"), headers, body)
		s := newStep(x)
		if got := s.exchange(nil); written(got) != written(x) {
			t.Errorf("untouched, %q became %q", written(x), written(got))
		}
		for _, in := range s.body.leaves() {
			in.dropped = true
			if got := s.body.text(); json.Valid([]byte(body)) && got != "" && !json.Valid([]byte(got)) {
				t.Errorf("without %s, %q became %q", in.name, body, got)
			}
		}
	})
}
