package replay

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

// ok is a reply of 200 with the given headers and body, for bareServer.
func ok(headers, body string) string {
	return fmt.Sprintf("200 OK|%sContent-Length: %d||%s", headers, len(body), body)
}

func TestWhatAReplyGivesOutIsSentOn(t *testing.T) {
	for _, c := range []struct{ then, now, later, want string }{
		{`{"data":{"token":"§.1"}}`, ok("", `{"v":2,"data":{"token":"a\/b"}}`), "GET /a HTTP/1.1|Authorization: Bearer §.1||", "Bearer a/b|"},
		{`{"jwt":"Bearer §.1"}`, ok("", `{"jwt":"Bearer new"}`), "GET /a?t=§.1 HTTP/1.1||", "/a?t=new "},
		{"Set-Cookie: a=§.2|Set-Cookie: sid=§.1; Path=/||", ok("Set-Cookie: sid=new; Secure|Set-Cookie: a=1|", ""), "GET /a HTTP/1.1|Cookie: sid=§.1||", "|Cookie: sid=new|"},
		{"X-Auth-Token: §.1||", ok("x-auth-token: new|", ""), "GET /a HTTP/1.1|X-Auth-Token: §.1||", "Token: new|"},
		{"§.1", ok("", "new\n"), `PUT /a HTTP/1.1||{"refresh":"§.1"}`, `{"refresh":"new"}`},
		{"token=§.1&type=bearer", ok("", "token=new&type=bearer"), "GET /a/§.1 HTTP/1.1||", "/a/new "},
		{`<p>1</p><input name="csrf" value="§.1">`, ok("", `<p>22</p><input name="csrf" value="n&amp;w">`), "GET /a HTTP/1.1|X-CSRF: §.1||", "CSRF: n&w|"},
		{"Location: /back?code=§.1&state=1||", ok("Location: /back?code=n%2Fw&state=2|", ""), `PUT /a HTTP/1.1||["§.1"]`, `["n/w"]`},
		{
			`{"url":"https://old.test/files/1?expires=10&sig=§.1"}`, ok("", `{"url":"https://new.test/files/7?expires=99\u0026sig=new"}`),
			"GET /files/1?expires=10&sig=§.1 HTTP/1.1||", "GET /files/7?expires=99&sig=new ",
		},
		{`{"token":"§.1"}`, ok("", `{"token":"a\r\nX-Evil: 1"}`), "GET /a HTTP/1.1|Authorization: §.1||", "GET /a HTTP/1.1||"},
		// There is no cookie jar.
		{"Set-Cookie: sid=§.1||", ok("Set-Cookie: sid=new|", ""), "GET /a HTTP/1.1||", "GET /a HTTP/1.1||"},
		// A run that keeps its secrets has them in clear.
		{`{"token":"oldoldoldoldoldold"}`, ok("", `{"token":"newnewnewnewnewnew"}`), "GET /a HTTP/1.1|Authorization: Bearer oldoldoldoldoldold||", "Bearer newnew"},
		{"Set-Cookie: sid=oldoldoldoldoldold||", ok("Set-Cookie: sid=newnewnewnewnewnew|", ""), "GET /a HTTP/1.1|Cookie: a=1; sid=oldoldoldoldoldold||", "a=1; sid=newnew"},
		{`{"teamId":4}`, ok("", `{"teamId":57}`), "GET /a HTTP/1.1|X-Team-Id: 4|X-Page: 4||", "X-Team-Id: 57|X-Page: 4|"},
	} {
		url, received := bareServer(t, c.now)
		o := Options{Concurrency: 1, Recording: Recording{Verbatim: true}}
		_, err := play(t, url, o, exchange("POST /login", "200 "+c.then), exchange(c.later, ""))
		if got := received(); err != nil || !strings.Contains(got, written(c.want)) {
			t.Errorf("after %s, sent %q: %v", c.now, got, err)
		}
	}
}

// club signs up users, logs them in, and answers GET /me with the caller's name.
func club(t *testing.T, passwords map[string]string) string {
	t.Helper()
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		user, password := r.FormValue("user"), r.FormValue("password")
		cookie, _ := r.Cookie("sid")
		token, isToken := strings.CutPrefix(r.Header.Get("Authorization")+r.FormValue("key"), "for-")
		switch {
		case r.URL.Path == "/signup":
			passwords[user] = password
		case r.URL.Path == "/login" && password != "" && passwords[user] == password:
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: user})
			_, _ = fmt.Fprintf(w, `{"tokens":[{"token":"for-%s"}]}`, user)
		case r.URL.Path == "/me" && isToken:
			w.Header().Set("X-Name", token[:1])
		case r.URL.Path == "/me" && cookie != nil:
			w.Header().Set("X-Name", cookie.Value[:1])
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func form(path, fields, reply string) *run.Exchange {
	return exchange("POST "+path+" HTTP/1.1|Content-Type: application/x-www-form-urlencoded||"+fields, reply)
}

func login(user string, token int) *run.Exchange {
	return form("/login", "user="+user+"&password=§.1", fmt.Sprintf(`200 {"tokens":[{"token":"§.%d"}]}`, token))
}

func me(token int) *run.Exchange {
	return exchange(fmt.Sprintf("GET /me HTTP/1.1|Authorization: §.%d||", token), "")
}

// initials gives the first letter of the caller of each GET /me, or a dash.
func initials(results []Result) (letters string) {
	slices.SortFunc(results, func(a, b Result) int { return int(a.Recorded.Seq - b.Recorded.Seq) })
	for _, r := range results {
		if r.Recorded.Target == "/me" {
			letters += (string(r.Exchange.Reply.Headers.Get("X-Name")) + "-")[:1]
		}
	}
	return letters
}

// twoMembers have one password.
func twoMembers() []*run.Exchange {
	return []*run.Exchange{
		form("/signup", "user=ann&password=§.1", ""), form("/signup", "user=bea&password=§.1", ""),
		login("ann", 2), login("bea", 3), me(2), me(3), login("ann", 4), me(4),
	}
}

func TestSigningUpAndLoggingInNeedsNoFlags(t *testing.T) {
	results, err := play(t, club(t, map[string]string{}), Options{Concurrency: 8}, twoMembers()...)
	if got := initials(results); err != nil || got != "aba" {
		t.Errorf("the callers were %q: %v", got, err)
	}
	needs, err := sequence(t, twoMembers()...).Needs([]int64{6, 8}, Options{Auth: []string{"4=known"}})
	if err != nil || !slices.Equal(needs[6], []int64{2, 4, 6}) || !slices.Equal(needs[8], []int64{8}) {
		t.Errorf("%v, %v", needs, err)
	}
}

func TestARefusedLoginNamesItsLabel(t *testing.T) {
	url := club(t, map[string]string{"ann": "real-one"})
	results, err := play(t, url, Options{}, login("ann", 2), me(2))
	if err != nil || !strings.Contains(results[1].Doubt, "--auth 1=") {
		t.Errorf("%+v, %v", results, err)
	}
	results, err = play(t, url, Options{Auth: []string{"1=real-one"}}, login("ann", 2), me(2))
	if err != nil || initials(results) != "a" || results[1].Doubt != "" {
		t.Errorf("%+v, %v", results, err)
	}
}

func TestLabelsAreGroupedByUser(t *testing.T) {
	o := Options{Auth: []string{"77=canary"}}
	o.Target.URL = club(t, nil)
	renewal := exchange("POST /renew HTTP/1.1|Authorization: §.3||", `200 {"token":"§.5"}`)
	p, err := New(sequence(t, append(twoMembers(), renewal, me(5), me(6))...), o)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, u := range p.Users() {
		for _, l := range u.Labels {
			number, _ := Number(l.Label)
			got = append(got, fmt.Sprint(u.Name, " ", number, " ", l.Value))
		}
	}
	want := []string{
		"ann 1 madeUp", "ann 2 obtained", "ann 4 obtained", "bea 1 madeUp", "bea 3 obtained", "bea 5 obtained", " 6 missing",
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
	if err := p.CheckAuth(); err == nil || !strings.Contains(err.Error(), ".77") ||
		strings.Contains(err.Error(), "canary") {
		t.Error(err)
	}
}

const clubAuth = `
auth:
  - name: first
    loginEndpointAuth: {payloadRaw: user=ann&password=real-one}
  - name: second
    loginEndpointAuth:
      payloadUserPwd: {username: bea, password: "real&two", usernameField: user, passwordField: password}
  - name: third
    loginEndpointAuth: {payloadRaw: user=eve&password=wrong}
authTemplate:
  loginEndpointAuth:
    endpoint: /login
    verb: POST
    contentType: application/x-www-form-urlencoded
    `

func TestAnAuthFileStandsInForTheCallers(t *testing.T) {
	const inHeader = "token: {extractFrom: body, extractSelector: /tokens/0/token, sendIn: header, sendName: Authorization}"
	inQuery := strings.Replace(inHeader, "header, sendName: Authorization", "query, sendName: key", 1)
	anonymous := exchange("GET /me", "401")
	const fixed = `{"auth": [{"name": "n", "fixedHeaders": [{"name": "Authorization", "value": " for-zed"}]}]}`
	const created = `
auth:
  - name: new
    createUsers:
      {endpoint: /signup, verb: POST, contentType: application/x-www-form-urlencoded, payloadRaw: "user={$u}&password=pw",
       generators: [{placeHolder: "{$u}", prefix: g}]}
    loginEndpointAuth:
      {endpoint: /login, verb: POST, contentType: application/x-www-form-urlencoded, payloadRaw: "user={$u}&password=pw",
       expectCookies: true}`
	for _, c := range []struct {
		file string
		auth []string
		run  []*run.Exchange
		want string
	}{
		{clubAuth + inHeader, nil, []*run.Exchange{me(5), me(6), anonymous, me(5), me(7), me(8)}, "ab-a--"},
		{clubAuth + inQuery, nil, []*run.Exchange{me(5), me(6)}, "ab"},
		{clubAuth + "expectCookies: true", nil, []*run.Exchange{me(5), me(6)}, "ab"},
		{clubAuth + inHeader, []string{"5=@second"}, []*run.Exchange{me(5), me(6)}, "ba"},
		{clubAuth + inHeader, nil, []*run.Exchange{login("bea", 2), me(2), me(6)}, "ba"},
		{fixed, nil, []*run.Exchange{exchange("GET /me HTTP/1.1|Authorization: [Filtered]||", ""), anonymous}, "z-"},
		{created, nil, []*run.Exchange{me(5)}, "g"},
	} {
		accounts, err := parseAuthFile([]byte(c.file))
		if err != nil {
			t.Fatal(err)
		}
		o := Options{Accounts: accounts, Auth: c.auth, Recording: Recording{HadCallers: true}}
		results, err := play(t, club(t, map[string]string{"ann": "real-one", "bea": "real&two"}), o, c.run...)
		if got := initials(results); err != nil || got != c.want {
			t.Errorf("the callers were %q, want %q: %v", got, c.want, err)
		}
	}
}

func TestAnAuthFileStandsInForSessionCookiesThatNoDocumentDeclares(t *testing.T) {
	accounts, _ := parseAuthFile([]byte(clubAuth + "expectCookies: true"))
	withSession := func(label int) *run.Exchange {
		return exchange(fmt.Sprintf("GET /me HTTP/1.1|Cookie: csrftoken=§.9; sessionid=§.%d||", label), "")
	}
	url := club(t, map[string]string{"ann": "real-one", "bea": "real&two"})
	anonymous := exchange("GET /me", "401")
	results, err := play(t, url, Options{Accounts: accounts}, withSession(1), withSession(2), anonymous, withSession(1))
	if got := initials(results); err != nil || got != "ab-a" {
		t.Errorf("the callers were %q: %v", got, err)
	}
}

func TestAnAuthFileSendsOnlyToTheTarget(t *testing.T) {
	elsewhere, received := bareServer(t)
	file := strings.Replace(clubAuth, "endpoint: /login", "externalEndpointURL: "+elsewhere+"/login", 1)
	accounts, _ := parseAuthFile([]byte(file + "expectCookies: true"))
	_, err := play(t, club(t, nil), Options{Accounts: accounts}, me(1))
	if err == nil || !strings.Contains(err.Error(), "externalEndpointURL") || received() != "" {
		t.Error(err)
	}
}

func FuzzAuthFile(f *testing.F) {
	f.Add(clubAuth + "expectCookies: true")
	f.Add(`auth: [{name: a, fixedHeaders: [{name: A, value: "b\nC: d"}]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		accounts, _ := parseAuthFile([]byte(text))
		for _, a := range accounts {
			a.loginFields()
			if slices.ContainsFunc(
				a.FixedHeaders,
				func(h fileHeader) bool { return strings.Contains(h.Name+h.Value, "\n") },
			) {
				t.Errorf("a header of two lines was let through")
			}
		}
	})
}

func TestOnlyAUserWhoSignsUpGetsATag(t *testing.T) {
	for path, want := range map[string]string{"/users": "annTAG", "/sessions": "ann", "/auth/sign-in": "ann"} {
		tagged := Tagged([]*run.Exchange{form(path, "user=ann&password=§.1", `201 {"token":"§.2"}`)}, "TAG")
		if body := string(tagged[0].Request.Body); !strings.HasPrefix(body, "user="+want+"&") {
			t.Errorf("POST %s sends %s", path, body)
		}
	}
}
