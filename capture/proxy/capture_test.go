package proxy

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func captureOf(target, dir string) Capture {
	return Capture{Proxy: Options{Target: wire.TargetOptions{URL: target}, Listen: ":0"}, Dir: dir}
}

// capturing starts a capture. finish interrupts it and returns what it stored.
func capturing(t *testing.T, target string) (url, dir string, finish func() []*run.Exchange) {
	t.Helper()
	c, urls := captureOf(target, filepath.Join(t.TempDir(), "run")), make(chan string, 1)
	c.Listening = func(url string, _ func() record.Counts) { urls <- url }
	ctx, interrupt := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		defer close(urls)
		if _, err := c.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return <-urls, c.Dir, func() []*run.Exchange {
		interrupt()
		running.Wait()
		return stored(t, c.Dir, false)
	}
}

func stored(t *testing.T, dir string, cutShort bool) (rows []*run.Exchange) {
	t.Helper()
	r, err := run.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	if err := r.Verify(); err != nil || r.Manifest.CutShort != cutShort {
		t.Fatalf("cut short: %v, %v", r.Manifest.CutShort, err)
	}
	for x, err := range r.All() {
		if err != nil || x.Seq != int64(len(rows))+1 {
			t.Fatalf("after %d exchanges: %+v, %v", len(rows), x, err)
		}
		rows = append(rows, x.Clone())
	}
	return rows
}

func TestTheWireKeepsWhatTheDiskMasksAndDecodes(t *testing.T) {
	const secret = "canary-0123456789abcdef"
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zipper, "you are "+secret)
	_ = zipper.Close()
	r := &rig{t: t, target: listen(t)}
	url, dir, finish := capturing(t, "http://"+r.target.Addr().String())
	client, request := r.peer(net.Dial("tcp", url[len("http://"):])), crlf("GET /a?api_key=canary2 HTTP/1.1|Authorization: Bearer "+secret+"||")
	client.send(request)
	target := r.accept()
	target.expect(request)
	target.pass(client, crlf(fmt.Sprintf("HTTP/1.1 200 OK|Set-Cookie: a=canary3|Content-Encoding: gzip|Content-Length: %d||", zipped.Len()))+zipped.String())
	for len(stored(t, dir, true)) == 0 {
		time.Sleep(20 * time.Millisecond)
	}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("canary")) {
			t.Errorf("%s holds a secret", path)
		}
		return nil
	})
	if x := finish()[0]; !strings.HasPrefix(string(x.Reply.Body), "you are "+run.Mask) || x.Reply.BodyState != run.Decoded {
		t.Errorf("recorded %q", x.Reply.Body)
	}
}

func TestACaptureEndsWithItsCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	for _, c := range []struct {
		script   string
		duration time.Duration
		cancel   bool
		want     int
		ending   run.ToolEnding
	}{
		{`case $REJUDGE_URL in http://127.0.0.1:*/v1) exit 7;; esac`, 0, false, 7, run.ToolExited},
		{"kill -9 $$", 0, false, 137, run.ToolKilled},
		{"exec sleep 60", 10 * time.Millisecond, false, 0, run.ToolTimeUp},
		{"exec sleep 60", 0, true, 143, run.ToolInterrupted},
	} {
		capture := captureOf("http://"+listen(t).Addr().String()+"/v1/", t.TempDir())
		capture.Command, capture.Duration = []string{"sh", "-c", c.script}, c.duration
		ctx, cancel := context.WithCancel(t.Context())
		if c.cancel {
			cancel()
		}
		if summary, err := capture.Run(ctx); err != nil || summary.ExitCode != c.want || len(stored(t, capture.Dir, false)) > 0 {
			t.Errorf("%s: got %+v, %v", c.script, summary, err)
		}
		cancel()
		r, err := run.Open(capture.Dir)
		if err != nil {
			t.Fatal(err)
		}
		_ = r.Close()
		tool := r.Manifest.Source.ToolRun
		lasted := !tool.StartedAt.IsZero() && tool.EndedAt.After(tool.StartedAt)
		if !lasted || tool.Ending != c.ending || c.want != 0 && tool.ExitCode != c.want {
			t.Errorf("%s: stored %+v", c.script, tool)
		}
	}
}

// TestCaptureUntilKilled is the other process of the test below.
func TestCaptureUntilKilled(t *testing.T) {
	target, dir, found := strings.Cut(os.Getenv("CAPTURE_UNTIL_KILLED"), " ")
	if !found {
		t.Skip("only for TestAHundredKillsUnderLoad")
	}
	c := captureOf(target, dir)
	c.Duration, c.Listening = patience, func(url string, _ func() record.Counts) { fmt.Println(url) }
	_, err := c.Run(t.Context())
	t.Fatal(err)
}

// hammer sends /ID/1, /ID/2 and so on until the connection fails, and returns how many it sent.
func hammer(address string, id int, underWay func()) (sent int) {
	defer underWay()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return 0
	}
	defer func() { _ = conn.Close() }()
	var replies wire.ReplyReader
	for more := true; more; more = replies.Read(conn, &run.Exchange{}) {
		if sent++; sent == 12 {
			underWay()
		}
		_, _ = fmt.Fprintf(conn, "GET /%d/%d HTTP/1.1\r\nHost: h\r\n\r\n", id, sent)
	}
	return sent
}

func TestAHundredKillsUnderLoad(t *testing.T) {
	t.Parallel()
	body := make([]byte, 16<<10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))
	defer server.Close()
	rng := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		dir := filepath.Join(t.TempDir(), "run")
		capture := exec.Command(os.Args[0], "-test.run=TestCaptureUntilKilled")
		capture.Env = append(os.Environ(), "CAPTURE_UNTIL_KILLED="+server.URL+" "+dir)
		out, _ := capture.StdoutPipe()
		if err := capture.Start(); err != nil {
			t.Fatal(err)
		}
		url, _ := bufio.NewReader(out).ReadString('\n')
		var sent, seen [4]int
		var clients sync.WaitGroup
		loaded, underWay := context.WithCancel(t.Context())
		for id := range sent {
			clients.Go(func() { sent[id] = hammer(strings.TrimSpace(strings.TrimPrefix(url, "http://")), id, underWay) })
		}
		<-loaded.Done()
		underWay()
		time.Sleep(time.Duration(rng.IntN(10_000)) * time.Microsecond)
		_, _ = capture.Process.Kill(), capture.Wait()
		clients.Wait()
		rows := stored(t, dir, true)
		for _, x := range rows {
			id := int(x.Target[1] - '0')
			if seen[id]++; x.Target[3:] != strconv.Itoa(seen[id]) || seen[id] > sent[id] || len(x.Reply.Body) != len(body) {
				t.Fatalf("%s is stored where request %d of %d belongs", x.Target, seen[id], sent[id])
			}
		}
		if len(rows) == 0 {
			t.Fatalf("nothing is stored of %v requests", sent)
		}
	}
}
