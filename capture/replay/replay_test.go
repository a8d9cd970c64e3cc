package replay

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// written lets a test write | for a line end and § for a mask.
func written(s string) string { return strings.NewReplacer("|", "\r\n", "§", run.Mask).Replace(s) }

// exchange makes one from a request on the wire, and a reply such as `201 {"id":1}`.
func exchange(request, reply string) *run.Exchange {
	x := &run.Exchange{}
	if !strings.Contains(request, "||") {
		words := append(strings.SplitN(request, " ", 3), "")
		request = words[0] + " " + words[1] + " HTTP/1.1||" + words[2]
	}
	wire.ParseRequest([]byte(written(request)), x)
	status, body, _ := strings.Cut(cmp.Or(reply, "200"), " ")
	if !strings.Contains(body, "||") {
		body = "|" + body
	}
	wire.ParseReply([]byte(written("HTTP/1.1 "+status+" X|"+body)), x)
	x.Caller = mask.Caller(x, []mask.Scheme{{In: "cookie", Key: "sid"}})
	return x
}

func sequence(t *testing.T, exchanges ...*run.Exchange) *Sequence {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	w, err := run.Create(dir, run.Options{Scratch: true})
	var seqs []int64
	for _, x := range exchanges {
		err = errors.Join(err, w.Add(x))
		seqs = append(seqs, x.Seq)
	}
	err = errors.Join(err, w.Close(run.Source{ClockStep: time.Microsecond}))
	r, openErr := run.Open(dir)
	s, orderErr := InOrder(r, seqs)
	if err = errors.Join(err, openErr, orderErr); err != nil {
		t.Fatal(err)
	}
	return s
}

func play(t *testing.T, url string, o Options, exchanges ...*run.Exchange) (results []Result, err error) {
	t.Helper()
	o.Target.URL = url
	p, err := New(sequence(t, exchanges...), o)
	if err != nil {
		return nil, err
	}
	recorder, err := record.Begin(t.TempDir(), record.Options{Run: run.Options{Scratch: true}})
	if err != nil {
		t.Fatal(err)
	}
	err = p.Play(t.Context(), recorder, func(r Result) {
		if r.Exchange != nil {
			r.Exchange = r.Exchange.Clone()
		}
		results = append(results, r)
	})
	return results, errors.Join(err, recorder.Close())
}

// bareServer answers each request with the next of replies, or else with 200, and keeps the bytes
// that it was sent. A reply that ends in "close" is followed by that.
func bareServer(t *testing.T, replies ...string) (url string, received func() string) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	var serving sync.WaitGroup
	serve := func(conn net.Conn) {
		defer func() { _ = conn.Close() }()
		var p wire.Parser
		for in := bufio.NewReader(conn); ; {
			c, err := in.ReadByte()
			if err != nil {
				return
			}
			all.WriteByte(c)
			if p.Feed([]byte{c}); p.Stage() == wire.Done {
				p.BeginRequest()
				replies = append(replies, "200 OK|Content-Length: 0||")
				reply, closes := strings.CutSuffix(replies[0], "close")
				if replies = replies[1:]; reply != "" {
					_, _ = io.WriteString(conn, written("HTTP/1.1 "+reply))
				}
				if closes {
					return
				}
			}
		}
	}
	serving.Go(func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			serve(conn)
		}
	})
	received = func() string {
		_ = l.Close()
		serving.Wait()
		return strings.ReplaceAll(all.String(), l.Addr().String(), "TARGET")
	}
	t.Cleanup(func() { received() })
	return "http://" + l.Addr().String(), received
}

func TestWhatGoesOnTheWire(t *testing.T) {
	verbatim := Options{KeepHost: true, Recording: Recording{Verbatim: true}}
	secrets := Options{Auth: []string{"1=a b&c", run.Mask + ".2=two"}, Recording: Recording{Verbatim: true}}
	given := Options{Auth: []string{"1=one"}, Headers: []string{"authorization: Bearer new", "X-A: 1"}, Recording: Recording{Verbatim: true, HadCallers: true}}
	state := func(s run.State) func(*run.Exchange) { return func(x *run.Exchange) { x.Request.BodyState = s } }
	for _, c := range []struct {
		options      Options
		stored, sent string
		flaw         string
		amend        func(*run.Exchange)
	}{
		{verbatim, "get /%zz a\xff?b;c HTTP/9.9|z:1|Host: h|A:  2 | 3|z: 1|oops|content-length: 2||\x00\xff", "same", "", nil},
		{verbatim, "POST /a||", "same", "", nil},
		{verbatim, "PUT /a HTTP/1.1|Transfer-Encoding: chunked||1|a|1|b|0|T: 1||", "PUT /a HTTP/1.1|Transfer-Encoding: chunked||2|ab|0|T: 1||", "", nil},
		{Options{}, "GET /a HTTP/1.0|A: 1|host: old||", "GET /a HTTP/1.0|A: 1|host: TARGET||", "", nil},
		{Options{}, "POST /a HTTP/2.0|:path: /a|A: 1||", "POST /a HTTP/1.1|Host: TARGET|A: 1|Content-Length: 0||", "", nil},
		{Options{}, "PUT /a HTTP/1.1|Content-Encoding: gzip|Content-Length: 30||x", "PUT /a HTTP/1.1|Host: TARGET|Content-Length: 1||x", "", state(run.Decoded)},
		{verbatim, "PUT /a HTTP/1.1|Content-Length: 1||x", "same", roughBody, state(run.Lossy)},
		{verbatim, "PUT /a HTTP/1.1|Content-Length: 9||x", "", noBody, state(run.Cut)},
		{verbatim, "PUT /a HTTP/1.1|Content-Length: 9||", "", noBody, state(run.NotRecorded)},
		{secrets, "GET /k/§.2?t=§.1&n=1 HTTP/1.1|Authorization: Bearer §.1|Cookie: a=§.3; sid=§.2||", "GET /k/two?t=a%20b%26c&n=1 HTTP/1.1|Authorization: Bearer a b&c|Cookie: sid=two||", "", nil},
		{secrets, "GET /a HTTP/1.1|Authorization: Bearer §.11|A: 1||", "GET /a HTTP/1.1|A: 1||", noCredential, nil},
		{secrets, "GET /a HTTP/1.1|Authorization: [Filtered]||", "GET /a HTTP/1.1||", noCredential, nil},
		{secrets, "GET /a HTTP/1.1|Cookie: sid=§.3||", "GET /a HTTP/1.1||", noCredential, nil},
		{secrets, "GET /a?t=§.3&n=1&u=§ HTTP/1.1||", "GET /a?n=1 HTTP/1.1||", noCredential, nil},
		{secrets, "GET /a HTTP/1.1|Cookie: JSESSIONID=§.3||", "GET /a HTTP/1.1||", noSession, nil},
		{secrets, "PUT /a HTTP/1.1|Content-Type: application/x-www-form-urlencoded||p=§.1", "PUT /a HTTP/1.1|Content-Type: application/x-www-form-urlencoded|Content-Length: 11||p=a%20b%26c", "", nil},
		{Options{Auth: []string{`1=a"b`}}, `PUT /a HTTP/1.1||["§.1"]`, `PUT /a HTTP/1.1|Host: TARGET|Content-Length: 8||["a\"b"]`, "", nil},
		{secrets, "GET /k/§.3 HTTP/1.1||", "", maskInside, nil},
		{secrets, `PUT /a HTTP/1.1||"§"`, "", maskInside, nil},
		{given, "GET /a HTTP/1.1|Authorization: Bearer §.2|x-a: 0|X-A: 2||", "GET /a HTTP/1.1|Authorization: Bearer new|x-a: 1||", "", nil},
		{given, "GET /a HTTP/1.1|Authorization: Bearer §.1||", "GET /a HTTP/1.1|Authorization: Bearer one|X-A: 1||", "", nil},
		{given, "GET /a HTTP/1.1||", "GET /a HTTP/1.1|X-A: 1||", "", nil},
		{given, "GET /a HTTP/1.1|Authorization: Bearer §.2||", "GET /a HTTP/1.1|X-A: 1||", noCredential, func(x *run.Exchange) { x.Status = 401 }},
		{Options{Headers: given.Headers[:1]}, "GET /a HTTP/1.1||", "GET /a HTTP/1.1|Host: TARGET|authorization: Bearer new||", "", nil},
	} {
		url, received := bareServer(t)
		x := exchange(c.stored, "")
		if c.amend != nil {
			c.amend(x)
		}
		results, err := play(t, url, c.options, x)
		if c.sent == "same" {
			c.sent = c.stored
		}
		if got := received(); err != nil || got != written(c.sent) || cmp.Or(results[0].Unsent, results[0].Doubt) != c.flaw {
			t.Errorf("%q went as %q: %+v, %v", c.stored, got, results, err)
		}
	}
}

func TestNoCookieJarNoRedirectNoRetry(t *testing.T) {
	url, received := bareServer(t, "302 Found|Location: /b|Set-Cookie: a=1|Connection: close|Content-Length: 0||close", "close")
	a := exchange("GET /v1/a", "")
	results, err := play(t, url+"/api/v2", Options{Recording: Recording{Verbatim: true, BasePath: "/v1"}}, a, a, a)
	if got := received(); err != nil || got != strings.Repeat(written("GET /api/v2/a HTTP/1.1||"), 3) {
		t.Fatalf("sent %q, %v", got, err)
	}
	if x := results[1].Exchange; results[0].Exchange.Status != 302 || x.Ending != run.Closed || x.Labels != `{"replayOf":"2"}` || results[2].Exchange.Status != 200 {
		t.Errorf("recorded %+v", x)
	}
}

func TestTimeOrderAndPace(t *testing.T) {
	const step = 40 * time.Millisecond
	for name, o := range map[string]Options{"paced": {Paced: true}, "rate": {Rate: float64(time.Second / step)}, "told to wait": {MaxWait: step}} {
		var replies []string
		if o.MaxWait > 0 {
			replies = []string{"429 Slow|Content-Length: 0||", "503 Busy|Retry-After: 9999|Content-Length: 0||"}
		}
		url, _ := bareServer(t, replies...)
		var exchanges []*run.Exchange
		for _, at := range []time.Duration{0, 2, 1} {
			x := exchange("GET /a", "")
			x.SentAt = time.Unix(1e9, 0).Add(at * step)
			exchanges = append(exchanges, x)
		}
		began := time.Now()
		results, err := play(t, url, o, exchanges...)
		if err != nil || results[1].Recorded.Seq != 3 || results[2].Recorded.Seq != 2 || results[2].Exchange.SentAt.Sub(began) < 2*step {
			t.Errorf("%s: %+v, %v", name, results, err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for reply, want := range map[string]time.Duration{
		"429 ||": time.Second, "429 Retry-After: 0||": 0, "503 Retry-After: 7||": 7 * time.Second, "503 Retry-After: soon||": 0, "200 ||": 0,
		"503 Date: Sat, 02 Jan 2027 04:00:00 GMT|Retry-After: Sat, 02 Jan 2027 04:00:30 GMT||": 30 * time.Second,
	} {
		if got := toldToWait(exchange("GET /a", reply), time.Now()); got != want {
			t.Errorf("%s: %v", reply, got)
		}
	}
}

func TestAnyOrderOfStorage(t *testing.T) {
	const n = 3 * heldRows
	exchanges := make([]*run.Exchange, n)
	for i, at := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		exchanges[i] = &run.Exchange{SentAt: time.UnixMicro(int64(at) + 1)}
	}
	var next int64
	for x, err := range sequence(t, exchanges...).All() {
		if next++; err != nil || x.SentAt.UnixMicro() != next {
			t.Fatalf("turn %d: %+v, %v", next, x, err)
		}
	}
	if next != n {
		t.Errorf("got %d exchanges", next)
	}
}

func TestCreateReadAndDeleteLineUpAtAnyConcurrency(t *testing.T) {
	var mu sync.Mutex
	var pets []bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(rand.N(time.Millisecond))
		mu.Lock()
		defer mu.Unlock()
		var id int
		if _, _ = fmt.Sscanf(r.URL.Path, "/pets/90%d", &id); r.Method == http.MethodPost {
			pets = append(pets, true)
			_, _ = fmt.Fprintf(w, `{"id":90%d}`, len(pets))
		} else if id < 1 || id > len(pets) || !pets[id-1] {
			w.WriteHeader(http.StatusNotFound)
		} else if r.Method == http.MethodDelete {
			pets[id-1] = false
		}
	}))
	defer server.Close()
	var exchanges []*run.Exchange
	for id := range 30 {
		pet := fmt.Sprint("/pets/", id)
		exchanges = append(exchanges, exchange("POST /pets {}", fmt.Sprintf(`200 {"id":%d}`, id)),
			exchange("GET "+pet, ""), exchange("GET "+pet, ""), exchange("DELETE "+pet, ""), exchange("GET "+pet, "404"))
	}
	results, err := play(t, server.URL, Options{Concurrency: 8}, exchanges...)
	if err != nil || len(results) != len(exchanges) || slices.ContainsFunc(results, func(r Result) bool { return r.Exchange.Status != r.Recorded.Status }) {
		t.Errorf("%d results, %v", len(results), err)
	}
}

func TestAReplayGivesUpOnATargetThatIsDown(t *testing.T) {
	results, err := play(t, "http://"+fixture.FreeAddress(t), Options{}, slices.Repeat([]*run.Exchange{exchange("GET /a", "")}, 50)...)
	if _, unreachable := errors.AsType[*UnreachableError](err); !unreachable || len(results) != mostUnreached || results[0].Exchange.Ending != run.Refused {
		t.Errorf("%d results, %v", len(results), err)
	}
}

func TestATargetThatDiesOnTheLastRequestIsDown(t *testing.T) {
	var server *httptest.Server
	server = httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		time.AfterFunc(timeToDie/10, func() { _ = server.Listener.Close() })
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	if _, err := play(t, server.URL, Options{}, exchange("GET /a", "")); !errors.As(err, new(*UnreachableError)) {
		t.Error(err)
	}
}

func TestNothingIsLostToACloseAfterARefusal(t *testing.T) {
	const fine, refusal = "200 OK|Content-Length: 0||", "400 No|Content-Length: 0||close"
	url, _ := bareServer(t, fine, fine, refusal, fine, fine, refusal)
	results, err := play(t, url, Options{}, slices.Repeat([]*run.Exchange{exchange("GET /a", "")}, 7)...)
	if err != nil || slices.ContainsFunc(results, func(r Result) bool { return r.Exchange.Outcome != run.Answered }) {
		t.Errorf("%+v, %v", results, err)
	}
}

func TestATargetsPathIsNotAddedTwice(t *testing.T) {
	url, received := bareServer(t)
	_, err := play(t, url+"/v1", Options{Recording: Recording{Verbatim: true}}, exchange("GET /health", ""), exchange("GET /v1/a", ""))
	if got := received(); err != nil || got != written("GET /health HTTP/1.1||GET /v1/a HTTP/1.1||") {
		t.Errorf("sent %q, %v", got, err)
	}
	url, received = bareServer(t)
	_, err = play(t, url+"/v1", Options{}, exchange("GET /v1/x", ""), exchange("GET /a", ""), exchange("GET /b", ""))
	if got := received(); err != nil || !strings.Contains(got, "GET /v1/a ") {
		t.Errorf("after one stray request, sent %q, %v", got, err)
	}
}

func TestATimeoutAndAnInterrupt(t *testing.T) {
	url, _ := bareServer(t, "", "")
	if results, err := play(t, url, Options{Timeout: 20 * time.Millisecond}, exchange("GET /a", "")); err != nil || results[0].Exchange.TimedOut != run.ForReply {
		t.Errorf("got %+v, %v", results, err)
	}
	p, _ := New(sequence(t, exchange("GET /a", ""), exchange("GET /b", "")), Options{Target: wire.TargetOptions{URL: url}, Timeout: time.Hour})
	recorder, _ := record.Begin(t.TempDir(), record.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err := p.Play(ctx, recorder, func(r Result) {
		if r.Recorded.Seq != 1 || r.Exchange.Ending != run.CaptureEnded {
			t.Errorf("recorded %+v", r.Exchange)
		}
	})
	if !errors.Is(err, context.DeadlineExceeded) || recorder.Close() != nil {
		t.Errorf("got %v", err)
	}
}

func TestWritesStayOnLoopbackUnlessAllowed(t *testing.T) {
	// This address is not loopback by name, yet it reaches the test's own server.
	url, received := bareServer(t)
	url = strings.Replace(url, "127.0.0.1", "0.0.0.0", 1)
	o := Options{Recording: Recording{Verbatim: true}}
	if _, err := play(t, url, o, exchange("GET /1", ""), exchange("delete /2", "")); err == nil || !strings.Contains(err.Error(), "--allow-writes") {
		t.Errorf("got %v", err)
	}
	_, err := play(t, url, o, exchange("GET /3", ""), exchange("GET /4?_method=DELETE", ""), exchange("GET /5 HTTP/1.1|X-HTTP-Method-Override: PUT||", ""))
	o.AllowWrites = true
	_, allowedErr := play(t, url, o, exchange("DELETE /6", ""))
	if got := received(); got != written("GET /3 HTTP/1.1||DELETE /6 HTTP/1.1||") || err != nil || allowedErr != nil {
		t.Errorf("sent %q: %v, %v", got, err, allowedErr)
	}
}

func TestOptionsThatAreRefused(t *testing.T) {
	s := sequence(t, exchange("GET /a", ""))
	for _, o := range []Options{
		{Auth: []string{"canary"}}, {Auth: []string{"me=canary"}}, {Auth: []string{"1=canary\nB: c"}}, {Auth: []string{"1=" + run.Mask}},
		{Headers: []string{"Bearer canary"}}, {Headers: []string{"A: " + run.Mask}}, {Concurrency: -1}, {Rate: -1}, {Rate: 1, Paced: true},
	} {
		o.Target.URL = "http://" + fixture.FreeAddress(t)
		if _, err := New(s, o); err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

// The first POST is answered only once /other has been asked for, and the second hands out the same
// recorded identifier again.
func TestAWaitingRequestHoldsUpOnlyThoseThatDependOnIt(t *testing.T) {
	passed := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case string(body) == "first":
			<-passed
			_, _ = io.WriteString(w, `{"id":71}`)
		case string(body) == "second":
			_, _ = io.WriteString(w, `{"id":72}`)
		case r.URL.Path == "/other":
			time.AfterFunc(20*time.Millisecond, func() { close(passed) })
		}
	}))
	defer server.Close()
	results, err := play(t, server.URL, Options{Concurrency: 8}, exchange("POST /pets first", `200 {"id":1}`), exchange("GET /pets/1", ""),
		exchange("POST /pets second", `200 {"id":1}`), exchange("GET /other", ""), exchange("GET /pets/1", ""))
	targets := make([]string, 5)
	for _, r := range results {
		targets[r.Recorded.Seq-1] = fmt.Sprint(r.Exchange.Target, " ", r.Exchange.Status)
	}
	if want := []string{"/pets 200", "/pets/71 200", "/pets 200", "/other 200", "/pets/72 200"}; err != nil || !slices.Equal(targets, want) {
		t.Errorf("%q, %v", targets, err)
	}
}

func TestAStatusIsProbedOnlyWhileItIsInDoubt(t *testing.T) {
	const fine = "200 OK|Content-Length: 0||"
	for failure, owed := range map[string]int{"": 0, "close": probesToClear} {
		url, _ := bareServer(t, fine, fine, failure)
		p, err := New(sequence(t), Options{Target: wire.TargetOptions{URL: url}, Timeout: 200 * time.Millisecond})
		if err != nil {
			t.Fatal(err)
		}
		c, probes := connection{quiet: map[int]int{}}, 0
		for range probesToClear + 20 {
			if c.roundTrip(t.Context(), p, []byte(written("GET /a HTTP/1.1||")), &run.Exchange{Method: "GET"}); c.suspect && c.conn != nil {
				probes++
			}
			c.rest()
		}
		// Each of the two connections is probed before its first reuse.
		if c.close(); probes != 1+max(owed, 1) {
			t.Errorf("%d probes after %q", probes, failure)
		}
	}
}
