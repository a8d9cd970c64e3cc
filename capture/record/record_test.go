package record_test

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/run"
)

func api(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/echo":
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write(body)
	case "/zipped":
		w.Header().Set("Content-Type", "text/x")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, "plain")
		_ = zipped.Close()
	case "/panic":
		panic(http.ErrAbortHandler)
	case "/half":
		_, _ = io.WriteString(w, "half")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	case "/hang":
		<-r.Context().Done()
		w.WriteHeader(http.StatusInternalServerError)
	case "/empty":
	default:
		_, _ = io.WriteString(w, "<html>")
	}
}

func begin(t *testing.T) (*record.Recorder, func() []string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	recorder, err := record.Begin(dir, record.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return recorder, func() (rows []string) {
		if err := recorder.Close(); err != nil {
			t.Fatal(err)
		}
		r, err := run.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		for x, err := range r.All() {
			if err != nil || string(x.Request.Headers.Get("Authorization")) != "Bearer "+run.Mask+".1" || x.Request.Headers.Get("User-Agent") == nil {
				t.Fatalf("recorded %q, %v", x.Request.Headers, err)
			}
			mediaType, _, _ := strings.Cut(string(x.Reply.Headers.Get("Content-Type")), ";")
			rows = append(rows, strings.Join(strings.Fields(fmt.Sprintln(x.Method, x.Target, string(x.Request.Body), x.Status, mediaType, string(x.Reply.Body), x.Outcome, x.Ending)), " "))
		}
		slices.Sort(rows)
		return rows
	}
}

func TestBothSidesRecordTheSameExchanges(t *testing.T) {
	serverSide, served := begin(t)
	clientSide, sent := begin(t)
	arrived := make(chan string, 20)
	server := httptest.NewServer(serverSide.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- r.URL.Path
		api(w, r)
	})))
	client := &http.Client{Transport: clientSide.Transport(&http.Transport{DisableKeepAlives: true})}
	do := func(ctx context.Context, method, path string, body io.Reader) io.ReadCloser {
		request, _ := http.NewRequestWithContext(ctx, method, server.URL+path, body)
		request.Header.Set("Authorization", "Bearer canary")
		reply, err := client.Do(request)
		if err != nil {
			return http.NoBody
		}
		return reply.Body
	}
	ctx := t.Context()
	if got, _ := io.ReadAll(do(ctx, "POST", "/echo?a=%20", strings.NewReader("{}"))); string(got) != "{}" {
		t.Errorf("the client got %q", got)
	}
	_ = do(ctx, "PUT", "/echo", io.MultiReader(strings.NewReader("[1]"))).Close()
	do(ctx, "PUT", "/unread", strings.NewReader("x"))
	do(ctx, "HEAD", "/empty", nil)
	_ = do(ctx, "GET", "/panic", nil).Close()
	_, _ = io.ReadAll(do(ctx, "GET", "/half", nil))
	impatient, giveUp := context.WithCancel(ctx)
	go func() {
		for path := range arrived {
			if path == "/hang" {
				giveUp()
				return
			}
		}
	}()
	do(impatient, "GET", "/hang", nil)
	_, _ = io.ReadAll(do(ctx, "GET", "/zipped", nil))
	server.Close()
	want := []string{
		"GET /half 200 text/plain half malformed brokeOff",
		"GET /hang 0 failed abandoned",
		"GET /panic 0 failed closed",
		"GET /zipped 200 text/x plain answered",
		"HEAD /empty 200 answered",
		"POST /echo?a=%20 {} 201 application/json {} answered",
		"PUT /echo [1] 201 application/json [1] answered",
		"PUT /unread x 200 text/html <html> answered",
	}
	for side, got := range map[string][]string{"Handler": served(), "Transport": sent()} {
		if !slices.Equal(got, want) {
			t.Errorf("%s recorded\n%s", side, strings.Join(got, "\n"))
		}
	}
	if got := clientSide.Counts().String(); got != "8 exchanges (6 2xx, 2 no reply)" {
		t.Error(got)
	}
}

func TestClosingAStreamDoesNotWaitForItsEnd(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		select {
		case <-r.Context().Done():
		case <-time.After(30 * time.Second):
		}
	}))
	defer server.Close()
	recorder, rows := begin(t)
	request, _ := http.NewRequest(http.MethodGet, server.URL, nil)
	request.Header.Set("Authorization", "Bearer canary")
	reply, err := recorder.Transport(nil).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	_ = reply.Body.Close()
	if got := rows(); !slices.Equal(got, []string{"GET / 200 malformed abandoned"}) {
		t.Errorf("recorded %q", got)
	}
}

func TestNoDatabaseIsLinked(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", ".", "../proxy").Output()
	if err != nil || strings.Contains(string(deps), "duckdb") || strings.Contains(string(deps), "sqlite") {
		t.Errorf("%v\n%s", err, deps)
	}
}

func ExampleRecorder_Transport() {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	dir, _ := os.MkdirTemp("", "run")
	defer func() { _ = os.RemoveAll(dir) }()

	recorder, err := record.Begin(dir, record.Options{Run: run.Options{Labels: map[string]string{"tool": "go test"}}})
	if err != nil {
		log.Fatal(err)
	}
	client := &http.Client{Transport: recorder.Transport(nil)}
	if reply, err := client.Get(server.URL + "/pets/1"); err == nil {
		_ = reply.Body.Close()
	}
	fmt.Println(recorder.Close(), recorder.Counts())
	// Output: <nil> 1 exchange (1 4xx)
}

func ExampleRecorder_Handler() {
	dir, _ := os.MkdirTemp("", "run")
	defer func() { _ = os.RemoveAll(dir) }()

	recorder, err := record.Begin(dir, record.Options{})
	if err != nil {
		log.Fatal(err)
	}
	handler := recorder.Handler(http.NotFoundHandler())
	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/pets/1", nil))
	fmt.Println(recorder.Close(), recorder.Counts())
	// Output: <nil> 1 exchange (1 4xx)
}
