package proof_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/cmd/demo-api/demo"
)

func shrunk(t *testing.T, path, target string, o proof.ShrinkOptions) *proof.Shrunk {
	t.Helper()
	r := must(
		must(analyse.NewJudge(t.Context(), analyse.Options{})).Open(t.Context(), must(discover.One(t.Context(), path))),
	)
	defer func() { _ = r.Close() }()
	o.Dir, o.Send.Target.URL = t.TempDir(), target
	return must(proof.Shrink(t.Context(), r, o))
}

func replayCase(t *testing.T, file, target string, auth ...string) *proof.Result {
	t.Helper()
	c := must(proof.ReadCase(file))
	var o proof.Options
	o.Send.Target.URL, o.Send.Auth = target, auth
	return must(c.Replay(t.Context(), must(analyse.NewJudge(t.Context(), c.Judging(analyse.Options{}))), o))
}

// pantry has users who sign up and log in, and jars with unique names. Until it is mended, it cannot show a
// jar of a negative size.
type pantry struct {
	mended bool

	mu        sync.Mutex
	passwords map[string]string
	tokens    map[string]bool
	names     []string
	sizes     []int
}

func newPantry(t *testing.T, mended bool) string {
	t.Helper()
	server := httptest.NewServer(&pantry{mended: mended, passwords: map[string]string{}, tokens: map[string]bool{}})
	t.Cleanup(server.Close)
	return server.URL
}

func (p *pantry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status, body := p.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, body)
}

func (p *pantry) answer(r *http.Request) (status int, body string) {
	var sent struct {
		Username, Password, Name string
		Size                     int
	}
	_ = json.NewDecoder(r.Body).Decode(&sent)
	var id int
	_, _ = fmt.Sscanf(r.URL.Path, "/jars/%d", &id)
	switch {
	case r.URL.Path == "/users" && sent.Username != "" && sent.Password != "" && p.passwords[sent.Username] == "":
		p.passwords[sent.Username] = sent.Password
		return 201, "{}"
	case r.URL.Path == "/login" && sent.Password != "" && p.passwords[sent.Username] == sent.Password:
		token := rand.Text()
		p.tokens[token] = true
		return 200, `{"token":"` + token + `"}`
	case !p.tokens[r.URL.Query().Get("access_token")]:
		return 401, "{}"
	case r.Method == http.MethodPost && (sent.Name == "" || slices.Contains(p.names, sent.Name)):
		return 409, "{}"
	case r.Method == http.MethodPost:
		p.names, p.sizes = append(p.names, sent.Name), append(p.sizes, sent.Size)
		return 201, fmt.Sprintf(`{"id":%d}`, len(p.names))
	case id < 1 || id > len(p.sizes):
		return 404, "{}"
	case p.sizes[id-1] < 0 && !p.mended:
		return 500, `{"message":"no scale for that"}`
	}
	return 200, "{}"
}

func TestACaseMakesAfreshAllThatItNeeds(t *testing.T) {
	const user, token = `{"username":"maud","password":"plum-jam-1932"}`, "k3Jd8sLq0Zx7Vb2NmP4t"
	const key = "?access_token=" + token
	run := recorded(t,
		"POST /users "+user+" -> 201 {}",
		"POST /login "+user+` -> 200 {"token":"`+token+`"}`,
		"POST /jars"+key+` {"name":"quince","size":2} -> 201 {"id":1}`,
		"GET /jars/1"+key+" -> 200 {}",
		"POST /jars"+key+` {"name":"damson","lid":{"colour":"red"},"size":-7} -> 201 {"id":2}`,
		"GET /jars/2"+key+`&units=metric -> 500 {"message":"no scale for that"}`,
	)
	used := newPantry(t, false)
	result := shrunk(t, run, used, proof.ShrinkOptions{})
	o := result.Problems[0]
	var inputs []string
	for _, in := range o.Inputs {
		inputs = append(inputs, fmt.Sprint(in.Step, " ", in.Name))
	}
	want := "1 body.username, 1 body.password, 2 body.username, 2 body.password, " +
		"3 query.access_token, 3 body.name, 3 body.size, 4 query.access_token"
	if strings.Join(inputs, ", ") != want || o.NotMinimal != "" ||
		!strings.Contains(result.String(), "Brings it on: body.size (3)") {
		t.Fatal(result)
	}
	if text := string(must(os.ReadFile(o.File))); strings.Contains(text, "Made-Up") ||
		strings.Contains(text, "plum-jam") {
		t.Errorf("the case holds a password:\n%s", text)
	}
	refusing := answering(t, map[string]string{"": "404"})
	for target, want := range map[string]int{used: 1, newPantry(t, false): 1, newPantry(t, true): 0, refusing: 3} {
		if r := replayCase(t, o.File, target); r.ExitCode() != want {
			t.Errorf("the exit code is %d, want %d\n%s", r.ExitCode(), want, r)
		}
	}
	if hurried := shrunk(t, run, used, proof.ShrinkOptions{Tries: 5}).Problems[0]; hurried.Tries != 5 ||
		hurried.NotMinimal == "" {
		t.Errorf("with five tries: %+v", hurried)
	}
}

func TestA404FixesOnlyACaseOfAnUnknownIdentifier(t *testing.T) {
	run := recorded(t, "GET /jars/1 -> 200", "GET /jars/77 -> 500")
	for crashesOn, want := range map[string]int{"GET /jars/": 0, "GET /jars/77": 3} {
		broken := answering(t, map[string]string{"": "404", "GET /jars/1 ": "200", crashesOn: "500"})
		file := shrunk(t, run, broken, proof.ShrinkOptions{}).Problems[0].File
		if r := replayCase(t, file, answering(t, map[string]string{"": "404", "GET /jars/1 ": "200"})); r.ExitCode() != want {
			t.Errorf("with a crash on %s:\n%s", crashesOn, r)
		}
		if r := replayCase(t, file, answering(t, map[string]string{"": "404"})); r.ExitCode() != 3 {
			t.Errorf("with no jars at all:\n%s", r)
		}
	}
}

func TestNothingIsClaimedOfAFlakyProblem(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1)%3 != 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer server.Close()
	result := shrunk(t, recorded(t, "GET /jars?a=1&b=2 -> 500"), server.URL, proof.ShrinkOptions{})
	if o := result.Problems[0]; o.Verdict != proof.Flaky || o.File != "" || o.Steps != nil || result.ExitCode() != 3 {
		t.Error(result)
	}
}

// With days-optional on, the loans of the other cases are cut down to what a mended API refuses.
func TestTheDemosCasesPassOnceItIsMended(t *testing.T) {
	switches := []string{"delete-ignored", "days-optional", "anonymous-list"}
	dir, auth := capturedDemo(t, switches)
	var o proof.ShrinkOptions
	o.Send.Auth = auth
	result := shrunk(t, dir, must(demo.Serve(t.Context(), 0, switches...)), o)
	if len(result.Problems) != len(switches) {
		t.Fatal(result)
	}
	broken, mended := must(demo.Serve(t.Context(), 0, switches...)), must(demo.Serve(t.Context(), 0))
	for _, p := range result.Problems {
		before, after := replayCase(t, p.File, broken, auth...), replayCase(t, p.File, mended, auth...)
		if before.ExitCode() != 1 || after.ExitCode() != 0 {
			t.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
	}
}

func TestACaseHoldsNoSecretThatTheUserGave(t *testing.T) {
	const recordedToken, token, tenant = "r3C0rd3dT0k3nV4lu3xQ", "g1V3nT0k3nV4lu3xZ9pL", "t3N4ntS3cr3tV4lu3"
	// Only the first request says by a name that the value is a secret, and the case does without that.
	run := recorded(t, "GET /me?access_token="+recordedToken+" -> 200", "GET /feeds/"+recordedToken+` -> 500 {"message":"no feed"}`)
	var o proof.ShrinkOptions
	o.Send.Auth, o.Send.Headers = []string{"1=" + token}, []string{"X-Tenant: " + tenant}
	quoting := `500 {"message":"no feed","tenant":"` + tenant + `"}`
	result := shrunk(t, run, answering(t, map[string]string{"": "200", "GET /feeds/" + token: quoting}), o)
	text := result.String() + string(must(os.ReadFile(result.Problems[0].File)))
	if strings.Contains(text, token) || strings.Contains(text, tenant) ||
		!strings.Contains(text, "/feeds/REDACTED-AUTH.1") {
		t.Error(text)
	}
}

func TestACaseHoldsNoGivenHeaderThatAReplyEscapes(t *testing.T) {
	run := recorded(t, "GET /shelf -> 200", `GET /acme-limited/feed -> 500 {"message":"no feed"}`)
	var o proof.ShrinkOptions
	// The second value is in the path too, where a mask would keep the case from being sent.
	o.Send.Headers = []string{"X-Gate: q7Lm/Zx93+kTb2Vw==", "X-Tenant: acme-limited"}
	const quoting = `500 {"message":"no feed","gate":"q7Lm\/Zx93+kTb2Vw==","next":"?g=q7Lm%2FZx93%2BkTb2Vw%3D%3D"}`
	target := answering(t, map[string]string{"": "200", "GET /acme-limited/feed": quoting})
	file := shrunk(t, run, target, o).Problems[0].File
	text := string(must(os.ReadFile(file)))
	if strings.Contains(text, "kTb2Vw") || replayCase(t, file, target).ExitCode() != 1 {
		t.Error(text)
	}
}

func TestACaseDoesNotLeanOnWhatATryLeftBehind(t *testing.T) {
	run := recorded(t,
		"GET /shelf -> 200", `POST /jars {"size":1} -> 201 {"id":1}`, `PUT /config {"units":"oz"} -> 200`,
		"GET /jars/1 -> 500", "GET /totals -> 500",
	)
	result := shrunk(t, run, newScales(t, false), proof.ShrinkOptions{})
	// The second problem is shrunk on a server that is set to ounces already.
	first, second := result.Problems[0], result.Problems[1]
	if len(first.Steps) != 3 || !slices.Equal(second.MayNeed, []string{"PUT /config"}) {
		t.Fatal(result)
	}
	if strings.Contains(result.String(), "body.size") {
		t.Errorf("an input that was never varied is said to matter:\n%s", result)
	}
	for _, p := range result.Problems {
		before, after := replayCase(t, p.File, newScales(t, false)), replayCase(t, p.File, newScales(t, true))
		if before.ExitCode() != 1 || after.ExitCode() != 0 {
			t.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
	}
}

// leaningCase returns a case of one read, which shows its problem only after the write in its context.
func leaningCase(t *testing.T) string {
	t.Helper()
	run := recorded(t, "GET /shelf -> 200", `PUT /config {"units":"oz"} -> 200`, "GET /report -> 500", "GET /totals -> 500")
	return shrunk(t, run, newScales(t, false), proof.ShrinkOptions{}).Problems[1].File
}

func TestACaseFailsIfItsContextFailsInOtherWords(t *testing.T) {
	var ounces atomic.Bool
	reworded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/config" {
			ounces.Store(true)
		} else if r.URL.Path != "/shelf" && ounces.Load() {
			http.Error(w, "cannot weigh in ounces", http.StatusInternalServerError)
		}
	}))
	defer reworded.Close()
	if r := replayCase(t, leaningCase(t), reworded.URL); r.ExitCode() != 1 {
		t.Error(r)
	}
}

func TestACaseOfReadsSaysWhyItNeedsToWrite(t *testing.T) {
	c := must(proof.ReadCase(leaningCase(t)))
	var o proof.Options
	// This address is not loopback by name, yet it reaches the test's own server.
	o.Send.Target.URL = strings.Replace(newScales(t, true), "127.0.0.1", "0.0.0.0", 1)
	_, err := c.Replay(t.Context(), must(analyse.NewJudge(t.Context(), c.Judging(analyse.Options{}))), o)
	if err == nil || !strings.Contains(err.Error(), "its context") || strings.Contains(err.Error(), "--where") {
		t.Errorf("got %v", err)
	}
}

func TestACaseWhoseEarlierStepIsRefusedDoesNotPass(t *testing.T) {
	run := recorded(t, "GET /shelf -> 200", `PUT /config {"units":"oz"} -> 200`, "GET /report -> 500")
	file := shrunk(t, run, newScales(t, false), proof.ShrinkOptions{}).Problems[0].File
	if r := replayCase(t, file, answering(t, map[string]string{"": "200", "PUT": "403"})); r.ExitCode() != 3 {
		t.Error(r)
	}
}

// newShelves starts a server whose shelves have unique names. It fails on one of no width, and quotes a shelf's
// name when it fails to show it.
func newShelves(t *testing.T) string {
	t.Helper()
	var mu sync.Mutex
	var names []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var sent struct {
			Name  string
			Width *int
		}
		_ = json.NewDecoder(r.Body).Decode(&sent)
		var id int
		_, _ = fmt.Sscanf(r.URL.Path, "/shelves/%d", &id)
		w.Header().Set("Content-Type", "application/json")
		switch {
		case id > 0 && id <= len(names):
			w.WriteHeader(http.StatusInternalServerError)
			_, _ = fmt.Fprintf(w, `{"message":"the shelf %s has fallen"}`, names[id-1])
		case sent.Name == "" || slices.Contains(names, sent.Name):
			w.WriteHeader(http.StatusConflict)
		case sent.Width != nil && *sent.Width == 0:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			names = append(names, sent.Name)
			_, _ = fmt.Fprintf(w, `{"id":%d}`, len(names))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestUniqueNamesMakeNoProblemFlaky(t *testing.T) {
	run := recorded(t,
		`POST /shelves {"name":"upper","width":0} -> 500`,
		`POST /shelves {"name":"lower"} -> 200 {"id":1}`,
		`GET /shelves/1 -> 500 {"message":"the shelf lower has fallen"}`,
	)
	result := shrunk(t, run, newShelves(t), proof.ShrinkOptions{})
	for _, p := range result.Problems {
		if p.File == "" || replayCase(t, p.File, newShelves(t)).ExitCode() != 1 {
			t.Error(result)
		}
	}
}

func TestACaseHoldsNoPartOfAGivenHeader(t *testing.T) {
	run := recorded(t, "GET /shelf -> 200", `GET /feed -> 500 {"message":"no feed"}`)
	const hook = "https://hooks.example.com/opensesame4711"
	for _, c := range []struct{ header, quoted string }{
		{"X-Gate: Token opensesame-4711", "opensesame-4711"},
		{`X-Gate: realm=shop, pass="open/sesame+47=="`, "open/sesame+47=="},
		{"X-Gate: " + hook, hook},
		{"X-Gate: " + hook, "opensesame4711"},
		{"X-Gate: https://sesame.example.com", "https://sesame.example.com"},
		{"Referer: https://shop.example.com/?invite=open%2Fsesame4711", "open/sesame4711"},
	} {
		var o proof.ShrinkOptions
		o.Send.Headers = []string{c.header}
		seen := `"seen":"` + c.quoted + `"}`
		target := answering(t, map[string]string{"": "200 {" + seen, "GET /feed": `500 {"message":"no feed",` + seen})
		text := string(must(os.ReadFile(shrunk(t, run, target, o).Problems[0].File)))
		if strings.Contains(text, "sesame") {
			t.Errorf("with %s:\n%s", c.header, text)
		}
	}
}

func TestACaseKeepsThePublicAddressesThatHeadersName(t *testing.T) {
	const page = "https://shop.example.com"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Link", "<http://"+r.Host+"/help/feeds>")
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer server.Close()
	var o proof.ShrinkOptions
	o.Send.Headers = []string{"Origin: " + page, "Referer: " + page + "/", "X-Base: " + server.URL + "/help"}
	file := shrunk(t, recorded(t, "GET /feed -> 500"), server.URL, o).Problems[0].File
	text := string(must(os.ReadFile(file)))
	if !strings.Contains(text, page) || !strings.Contains(text, server.URL+"/help/feeds") {
		t.Error(text)
	}
}
