package mask

import (
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rejudge/rejudge/capture/run"
)

func TestUTF16BodiesAreMaskedAndStayUTF16(t *testing.T) {
	const body, want = `{"né":"abcdefgh12345678","password":"hunter22"}`, `{"né":"§.1","password":"§.2"}`
	for _, order := range []unicode.Endianness{unicode.BigEndian, unicode.LittleEndian} {
		for mark, contentType := range map[string]string{"\ufeff": "text/plain", "": "text/plain; charset=UTF-16"} {
			charset := unicode.UTF16(order, unicode.IgnoreBOM)
			x := call("/ | Authorization: Bearer abcdefgh12345678 | | 200 | Content-Type: " + contentType + " |")
			x.Reply.Body, _ = charset.NewEncoder().Bytes([]byte(mark + body))
			New(Options{}).Exchange(x)
			got, _ := charset.NewDecoder().Bytes(x.Reply.Body)
			if string(got) != mark+numbered(want) || x.Reply.BodyState != run.Whole {
				t.Errorf("%s: got %q, %s", contentType, got, x.Reply.BodyState)
			}
		}
	}
	x := call(`/ | Content-Type: application/json; charset=utf-16 | {"password":"hunter22"} | 200 | |`)
	if New(Options{}).Exchange(x); string(x.Request.Body) != numbered(`{"password":"§.1"}`) {
		t.Errorf("UTF-8 under the name of UTF-16 gave %q", x.Request.Body)
	}
}

func TestALoginInFormat1IsTiedToItsCaller(t *testing.T) {
	login := func(reply string) string { return `/in | | {"password":"hunter22"} | 200 | | ` + reply }
	use := func(number string) string {
		return numbered("/me | Authorization: Bearer §." + number + " | | 200 | |")
	}
	for name, c := range map[string]struct{ lines, want []string }{
		"one login before each caller": {
			[]string{login(`{"token":"first-token-1"}`), use("1"), login(`{"key":"other-token-2"}`), use("1"), use("2")},
			[]string{`{"token":"§.1"}`, `{"key":"§.2"}`},
		},
		"a token with no name": {[]string{login(`first-token-1`), use("1")}, []string{`§.1`}},
		"two logins are not told apart, and leave the next in doubt": {
			[]string{login(`first-token-1`), login(`other-token-2`), use("1"), login(`third-token-3`), use("2")},
			[]string{`§.4`, `§.5`, `§.6`},
		},
		"a key that no caller follows": {[]string{use("1"), login(`{"key":"other-token-2"}`)}, []string{`{"key":"other-token-2"}`}},
	} {
		dir := filepath.Join(t.TempDir(), "run")
		w, err := run.Create(dir, run.Options{Scratch: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range c.lines {
			_ = w.Add(call(line)) // Close reports a failure too.
		}
		if err := w.Close(run.Source{}); err != nil {
			t.Fatal(err)
		}
		stored, err := run.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		stored.Manifest.Format = 1
		m := New(Options{})
		if err := m.Study(stored); err != nil {
			t.Fatal(err)
		}
		for _, line := range c.lines {
			x := call(line)
			if m.Exchange(x); x.Target != "/in" {
				continue
			}
			if want := numbered(c.want[0]); string(x.Reply.Body) != want {
				t.Errorf("%s: got %s, want %s", name, x.Reply.Body, want)
			}
			c.want = c.want[1:]
		}
	}
}
