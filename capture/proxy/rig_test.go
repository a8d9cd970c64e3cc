package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// patience only keeps a broken test from hanging.
const patience = 30 * time.Second

// rig is a proxy before a bare listener, so that a test plays both the client and the target.
type rig struct {
	t      *testing.T
	proxy  *Proxy
	target net.Listener
	rows   chan *run.Exchange
	notes  chan string
	stop   func()
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func newRig(t *testing.T, o Options) *rig {
	t.Helper()
	r := &rig{t: t, target: listen(t), rows: make(chan *run.Exchange, 100), notes: make(chan string, maxNotes)}
	if o.Target.URL == "" {
		o.Target.URL = "http://" + r.target.Addr().String()
	}
	o.Listen, o.Note = ":0", func(text string) { r.notes <- text }
	var err error
	if r.proxy, err = Listen(o); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { r.proxy.Serve(ctx, func(x *run.Exchange) { r.rows <- x.Clone() }) })
	r.stop = func() { cancel(); serving.Wait() }
	t.Cleanup(func() {
		if r.stop(); len(r.rows) > 0 {
			t.Errorf("an exchange too many: %+v", <-r.rows)
		}
	})
	return r
}

func (r *rig) row() *run.Exchange {
	r.t.Helper()
	select {
	case x := <-r.rows:
		return x
	case <-time.After(patience):
		r.t.Fatal("no exchange was recorded")
		return nil
	}
}

// peer is one end of a connection.
type peer struct {
	net.Conn
	t *testing.T
}

func (r *rig) peer(conn net.Conn, err error) peer {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
	_ = conn.SetDeadline(time.Now().Add(patience))
	r.t.Cleanup(func() { _ = conn.Close() })
	return peer{conn, r.t}
}

func (r *rig) client() peer { return r.peer(net.Dial("tcp", r.proxy.listener.Addr().String())) }

func (r *rig) accept() peer {
	_ = r.target.(*net.TCPListener).SetDeadline(time.Now().Add(patience))
	return r.peer(r.target.Accept())
}

// ask sends a request and sees it arrive unchanged.
func (r *rig) ask(request string) (client, target peer) {
	r.t.Helper()
	client = r.client()
	client.send(request)
	target = r.accept()
	target.expect(request)
	return client, target
}

// askAfter is ask on a connection that has carried some plain exchanges.
func (r *rig) askAfter(earlier int, request string) (client, target peer) {
	r.t.Helper()
	if earlier == 0 {
		return r.ask(request)
	}
	client, target = r.ask(get)
	for _, next := range append(slices.Repeat([]string{get}, earlier-1), request) {
		target.pass(client, ok)
		r.expectRow(200, run.Answered, "")
		client.pass(target, next)
	}
	return client, target
}

func freshAndKeptAlive(t *testing.T, test func(r *rig, earlier int)) {
	for name, earlier := range map[string]int{"fresh": 0, "kept alive": 8} {
		t.Run(name, func(t *testing.T) { test(newRig(t, Options{}), earlier) })
	}
}

func (p peer) send(text string) {
	p.t.Helper()
	if _, err := io.WriteString(p, text); err != nil {
		p.t.Fatal(err)
	}
}

func (p peer) expect(want string) {
	p.t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(p, got); err != nil || string(got) != want {
		p.t.Fatalf("got %.300q, %v\nwant %.300q", got[:n], err, want)
	}
}

func (p peer) pass(to peer, text string) {
	p.t.Helper()
	p.send(text)
	to.expect(text)
}

func (p peer) expectEnd(want error) {
	p.t.Helper()
	if n, err := p.Read(make([]byte, 100)); n > 0 || !errors.Is(err, want) {
		p.t.Fatalf("got %d more bytes and %v, want %v", n, err, want)
	}
}

func (p peer) expectClose() { p.t.Helper(); p.expectEnd(io.EOF) }
func (p peer) expectReset() { p.t.Helper(); p.expectEnd(wire.ErrReset) }

// crlf lets a test write a message with | for each line end.
func crlf(s string) string { return strings.ReplaceAll(s, "|", "\r\n") }

var (
	get = crlf("GET /a HTTP/1.1|Host: h||")
	ok  = crlf("HTTP/1.1 200 OK|Content-Length: 2||ok")
)

func (r *rig) expectRow(status int, outcome run.Outcome, ending run.Ending) *run.Exchange {
	r.t.Helper()
	x := r.row()
	if x.Status != status || x.Outcome != outcome || x.Ending != ending {
		r.t.Fatalf("recorded %d %s %s (%s), want %d %s %s", x.Status, x.Outcome, x.Ending, x.Reason, status, outcome, ending)
	}
	return x
}

// await returns once the condition holds.
func (r *rig) await(condition func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("what was waited for did not happen")
		}
	}
}
