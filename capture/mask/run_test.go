package mask

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

// call writes an exchange on one line: "target | request headers | request body | status | reply headers | reply body".
func call(line string) *run.Exchange {
	parts := strings.Split(line, "|")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	x := &run.Exchange{Method: "POST", Target: parts[0], Request: message(parts[1]), Reply: message(parts[4]), Outcome: run.Answered}
	x.Request.Body, x.Reply.Body = []byte(parts[2]), []byte(parts[5])
	_, _ = fmt.Sscan(parts[3], &x.Status)
	return x
}

func written(x *run.Exchange) string {
	line := fmt.Sprintf("%s | %s | %s | %d | %s | %s", x.Target, x.Request.Headers, x.Request.Body, x.Status, x.Reply.Headers, x.Reply.Body)
	return strings.Join(strings.Fields(strings.ReplaceAll(line, run.Mask+".", "§")), " ")
}

// sealed stores the exchanges as a run, and reads them back.
func sealed(t *testing.T, m *Masker, exchanges ...*run.Exchange) (stored []*run.Exchange) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	w, err := run.Create(dir, run.Options{Scratch: true, Reviser: m})
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range exchanges {
		m.Exchange(x)
		if err := w.Add(x); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(run.Source{}); err != nil {
		t.Fatal(err)
	}
	r, err := run.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	if files, _ := filepath.Glob(filepath.Join(dir, "segments", "*")); len(files) != len(r.Manifest.Segments) || r.Verify() != nil {
		t.Errorf("the run has the files %v, and Verify says %v", files, r.Verify())
	}
	for x, err := range r.All() {
		if err != nil {
			t.Fatal(err)
		}
		stored = append(stored, x.Clone())
	}
	return stored
}

func TestWhatASealedRunHolds(t *testing.T) {
	const id = "3f2b8c1e-9a4d-4e6f-b7a0-5c1d2e3f4a5b"
	basic := base64.StdEncoding.EncodeToString([]byte("ann:Tr0ub4dor-3"))
	// Each exchange is followed by what is stored of it, or by nothing if that is the same.
	for name, lines := range map[string][][2]string{
		"a token that is learnt late has one label": {
			{`/login | | | 200 | Set-Cookie: s=ab%2Bcd%2F1234567 | {"k":"ab+cd\/1234567"}`, `/login | | | 200 | Set-Cookie: s=§1 | {"k":"§1"}`},
			{`/log | | | 200 | | <p>other&#47;token99 and other%252Ftoken99</p>`, `/log | | | 200 | | <p>§2 and §2</p>`},
			{`/me | Authorization: Bearer ab+cd/1234567 | | 200 | |`, `/me | Authorization: Bearer §1 | | 200 | |`},
			{`/me | Authorization: Custom other/token99 | | 401 | |`, `/me | Authorization: Custom §2 | | 401 | |`},
		},
		"a password has one label in any syntax": {
			{`/up | | {"password":"two words 1"} | 201 | |`, `/up | | {"password":"§1"} | 201 | |`},
			{`/in | Content-Type: application/X-WWW-Form-URLEncoded | u=a&password=two+words+1 | 200 | |`,
				`/in | Content-Type: application/X-WWW-Form-URLEncoded | u=a&password=§1 | 200 | |`},
			{`/in | | <password>two words 1</password> | 500 | | no two%20words%201`, `/in | | <password>§1</password> | 500 | | no §1`},
		},
		"a short secret counts within its exchange alone": {
			{`/a | Authorization: Basic ` + basic + ` | | 500 | | ann/Tr0ub4dor-3`, `/a | Authorization: Basic §1 | | 500 | | ann/§2`},
			{`/b | | | 200 | | Tr0ub4dor-3`},
		},
		"a word that logged in is a secret, although the run has it as a value": {
			{`/a | | | 200 | | {"seen":"mysecretpassword"}`, `/a | | | 200 | | {"seen":"§1"}`},
			{`/b | | {"password":"mysecretpassword"} | 200 | | {"token":"abcdefgh1234"}`,
				`/b | | {"password":"§1"} | 200 | | {"token":"§2"}`},
		},
		"a key that was refused is still a key, unless it says that it is none": {
			{`/a | | | 200 | | saw 123456789012345 and invalid-token`, `/a | | | 200 | | saw §1 and invalid-token`},
			{`/b | X-Api-Key: 123456789012345 | | 401 | |`, `/b | X-Api-Key: §1 | | 401 | |`},
			{`/b | X-Api-Key: invalid-token | | 401 | |`, `/b | X-Api-Key: §2 | | 401 | |`},
		},
		"a password's name may go on, and a paging token has many names": {
			{`/a | | {"password_new":"hunter22"} | 200 | |`, `/a | | {"password_new":"§1"} | 200 | |`},
			{`/b?after_token=abcdefgh1234 | | | 200 | | {"resumptionToken":"abcdef12","paging":{"endToken":"abcdef34"}}`},
		},
		"an echo in Latin-1 is found": {
			{"/a | | {\"password\":\"gr\u00fcn-123\"} | 500 | Content-Type: text/html; charset=ISO-8859-1 | \xe9 gr\xfcn-123",
				"/a | | {\"password\":\"§1\"} | 500 | Content-Type: text/html; charset=ISO-8859-1 | \xe9 §1"},
		},
		"a header that rules judge keeps its own value, and no token": {
			{`/a?token=abcdefgh1234 | Accept: abcdefgh1234 | | 200 | Content-Type: x/abcdefgh1234 |`,
				`/a?token=§1 | Accept: §1 | | 200 | Content-Type: x/§1 |`},
			{`/a?token=api2.test | Host: api2.test | | 200 | |`, `/a?token=§2 | Host: api2.test | | 200 | |`},
		},
		"a phrase that logged in is a secret": {
			{`/a | | | 200 | | was open, sesame now`, `/a | | | 200 | | was §1 now`},
			{`/b | | {"password":"open, sesame"} | 200 | |`, `/b | | {"password":"§1"} | 200 | |`},
		},
		"a fuzzer's values stay": {
			{`/a | | {"password":"","token":"abc","secret":1234567,"pwd":null} | 400 | | {"password":["must not be blank"]}`},
			{`/a | | {"password":"' OR SLEEP(5)--","token":"<script>alert(1)</script>"} | 200 | | <script>alert(1)</script>`},
			{`/a?pageToken=CgwI1234567890abc&code=US1234 | | {"key":"abc123abc123abc"} | 200 | | {"next_page_token":"CgwI1234567890abd"}`},
		},
		"junk does not spread": {
			{`/notifications | | | 200 | | {"id":"` + id + `","organization":"administrator"}`},
			{`/a | Authorization: Bearer ` + id + ` | | 401 | |`, `/a | Authorization: Bearer §1 | | 401 | |`},
			{`/a | Authorization: Bearer notifications | | 200 | |`, `/a | Authorization: Bearer §2 | | 200 | |`},
			{`/a | | {"password":"` + id + `"} | 201 | |`, `/a | | {"password":"§1"} | 201 | |`},
			{`/a | | {"password":"organization"} | 201 | |`, `/a | | {"password":"§3"} | 201 | |`},
			{`/a | | {"password":"administrator"} | 201 | |`, `/a | | {"password":"§4"} | 201 | |`},
			{`/a | | {"password":"password"} | 400 | | bad password`, `/a | | {"password":"§5"} | 400 | | bad password`},
			{`/notifications/` + id + ` | | | 200 | | {"organization":"administrator"}`},
		},
		"an identifier that lets a caller in is a secret": {
			{`/sessions | | | 201 | | {"id":"` + id + `"}`, `/sessions | | | 201 | | {"id":"§1"}`},
			{`/me | Authorization: ` + id + ` | | 200 | |`, `/me | Authorization: §1 | | 200 | |`},
		},
		"OAuth's code": {
			{`/a | | | 302 | Location: /back?code=SplxlOBeZQQ1234&state=x |`, `/a | | | 302 | Location: /back?code=§1&state=x |`},
			{`/t | Content-Type: application/x-www-form-urlencoded | grant_type=x&code=abcdef&code_verifier=ghijkl | 400 | | {"code":"E12345"}`,
				`/t | Content-Type: application/x-www-form-urlencoded | grant_type=x&code=§2&code_verifier=§3 | 400 | | {"code":"E12345"}`},
		},
		"no digit follows a label": {
			{`/a | | {"password":"user123"} | 400 | | user1234 user123x`, `/a | | {"password":"§1"} | 400 | | §2 §1x`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var exchanges []*run.Exchange
			for _, line := range lines {
				exchanges = append(exchanges, call(line[0]))
			}
			for i, x := range sealed(t, New(Options{}), exchanges...) {
				want := lines[i][1]
				if want == "" {
					want = lines[i][0]
				}
				if got := written(x); got != want {
					t.Errorf("got  %s\nwant %s", got, want)
				}
			}
		})
	}
}

func TestACompressedRequestIsStoredWithoutItsSecret(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(`{"note":"late-token-12345"}`))
	_ = w.Close()
	first := call(`/a | Content-Encoding: gzip | | 200 | |`)
	first.Request.Body = packed.Bytes()
	got := sealed(t, New(Options{}), first, call(`/b | X-Api-Key: late-token-12345 | | 200 | |`))[0].Request
	if string(got.Body) != numbered(`{"note":"§.1"}`) || got.BodyState != run.Decoded {
		t.Errorf("the body is %q, %s", got.Body, got.BodyState)
	}
}

func TestABodyWhoseFlawWentWithItsSecretIsNotJudged(t *testing.T) {
	for body, want := range map[string]run.State{
		`{"password":"hunter\x"}`: run.Lossy, "{\"password\":\"hunter\xff\"}": run.Lossy,
		`{"password":"hunter2",}`: run.Whole, `{"password":"hunter2"}`: run.Whole,
	} {
		x := call(`/a | | ` + body + ` | 400 | |`)
		New(Options{}).Exchange(x)
		if x.Request.BodyState != want || !Holds(x.Request.Body) {
			t.Errorf("%q became %q, %s", body, x.Request.Body, x.Request.BodyState)
		}
	}
}

func TestNoCapLetsASecretThrough(t *testing.T) {
	const many = 6000
	token := func(i int) string { return fmt.Sprintf("%x-token", keyOf(fmt.Append(nil, i)).Lo) }
	var exchanges []*run.Exchange
	var bulk, quoted []string
	for i := range many {
		exchanges = append(exchanges, call(fmt.Sprintf(`/a | Cookie: s=%s | | 200 | | %s %s`, token(i), token((i+1)%many), token(i/2))))
		bulk = append(bulk, fmt.Sprintf(`{"password":"%d-token"}`, i))
		quoted = append(quoted, fmt.Sprintf("%d-token", i))
	}
	exchanges = append(exchanges, call(`/b | | [`+strings.Join(bulk, ",")+`] | 500 | | `+strings.Join(quoted, " ")))
	callers := map[string]bool{}
	for _, x := range sealed(t, New(Options{Schemes: []Scheme{{In: "cookie", Key: "s"}}}), exchanges...) {
		callers[x.Caller] = true
		if strings.Contains(written(x), "-token") {
			t.Fatalf("exchange %d is %.200s", x.Seq, written(x))
		}
	}
	if len(callers) != many+1 {
		t.Errorf("%d callers", len(callers))
	}
}

func TestBlurs(t *testing.T) {
	for text, want := range map[string]bool{"/a": false, "/§.1/§.22": false, "/§.1/§": true, "§.oauth": true, "[Filtered]§.1": true} {
		if Blurs(numbered(text)) != want {
			t.Errorf("Blurs(%q) is not %v", text, want)
		}
	}
}

// fuzzReader checks that a reader's places lie within its text, and that the text is left alone.
func fuzzReader(f *testing.F, read func(*reader, []byte), seeds ...string) {
	for _, c := range sharedTexts {
		f.Add(c[0])
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := reader{guesses: true, schemes: []Scheme{{In: "cookie", Key: "sid"}}}
		given := []byte(text)
		read(&r, given[:len(given):len(given)])
		for _, p := range r.places {
			if p.start < 0 || p.start > p.end || p.end > len(text) {
				t.Errorf("a place at %v", p.span)
			}
		}
		if string(given) != text {
			t.Error("the given bytes were changed")
		}
	})
}

func FuzzHeaders(f *testing.F) {
	fuzzReader(f, (*reader).headers, "Cookie: a=\"1\"; sid\r\n b\r\nSet-Cookie: a=1; x, b=2\nAuthorization: Basic YTpi\n")
}
func FuzzURL(f *testing.F) {
	fuzzReader(f, (*reader).url, "http://u:p@h/a;sessid=1?code=%41&b#token=2")
}
func FuzzForm(f *testing.F)      { fuzzReader(f, (*reader).form, "grant_type=a&code=b+c&d") }
func FuzzJSON(f *testing.F)      { fuzzReader(f, (*reader).json) }
func FuzzMultipart(f *testing.F) { fuzzReader(f, (*reader).multipart) }
func FuzzMarkup(f *testing.F) {
	fuzzReader(f, func(r *reader, text []byte) { r.tag(text, -1) }, "pwd a='b'>c</pwd>", `i name="pwd" value="a">`)
}
func FuzzProse(f *testing.F)   { fuzzReader(f, (*reader).prose) }
func FuzzCommand(f *testing.F) { fuzzReader(f, (*reader).command, `a -H 'b: c' -ud:e --auth=f -H`) }

func FuzzFingerprints(f *testing.F) {
	f.Add("1 12 " + strings.Repeat("ab", 32) + "\n2 1")
	f.Fuzz(func(t *testing.T, text string) {
		if sought := readFingerprints([]byte(text)); len(sought.labels) > 0 {
			New(Options{}).recallIn([]byte(text), sought)
		}
	})
}

// FuzzExchange checks that JSON stays JSON, whatever the password is.
func FuzzExchange(f *testing.F) {
	for _, c := range sharedTexts {
		f.Add("canary2", c[0])
	}
	f.Add("nice-pass", `["\nice-pass", "nice-pass", 123456]`)
	f.Add("123456", `[123456, 91234567, "\u123456"]`)
	f.Fuzz(func(t *testing.T, password, reply string) {
		for _, guesses := range []bool{false, true} {
			x := call(`/a | | | 200 | |`)
			x.Request.Body, _ = json.Marshal(map[string]string{"password": password, "note": reply})
			x.Reply.Body = []byte(reply)
			New(Options{}).mask(x, guesses)
			if !json.Valid(x.Request.Body) || json.Valid([]byte(reply)) && !json.Valid(x.Reply.Body) {
				t.Errorf("%s\n%s", x.Request.Body, x.Reply.Body)
			}
		}
	})
}
