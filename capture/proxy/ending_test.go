package proxy

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

var halfReply = crlf("HTTP/1.1 500 Oops|Content-Length: 9||half")

func TestEndingsReachTheClientAsTheyCame(t *testing.T) {
	freshAndKeptAlive(t, func(r *rig, earlier int) {
		for _, c := range []struct {
			reply   string
			reset   bool
			status  int
			outcome run.Outcome
			ending  run.Ending
		}{
			{"", false, 0, run.Failed, run.Closed},
			{"", true, 0, run.Failed, run.Reset},
			{halfReply, false, 500, run.Malformed, run.BrokeOff},
			{halfReply, true, 500, run.Malformed, run.BrokeOff},
			{crlf("HTTP/1.1 200 OK|Conte"), false, 200, run.Malformed, run.BrokeOff},
			{crlf("HTTP/1.1 100 Continue||"), false, 0, run.Failed, run.Closed},
			{crlf("HTTP/1.1 200 OK||until close"), false, 200, run.Answered, ""},
			{crlf("HTTP/1.1 200 OK||until reset"), true, 200, run.Malformed, run.BrokeOff},
			{ok + " and more", false, 200, run.Malformed, run.FramingLost},
			{ok, true, 200, run.Answered, ""},
		} {
			client, target := r.askAfter(earlier, get)
			if target.pass(client, c.reply); c.reset {
				reset(target.Conn)
				client.expectReset()
			} else {
				_ = target.Close()
				client.expectClose()
			}
			r.expectRow(c.status, c.outcome, c.ending)
		}
		_ = r.target.(*net.TCPListener).SetDeadline(time.Now().Add(20 * time.Millisecond))
		if _, err := r.target.Accept(); err == nil {
			r.t.Error("a request was tried again")
		}
	})
}

func TestARefusalIsRecordedWithItsWholeRequest(t *testing.T) {
	r := newRig(t, Options{})
	_ = r.target.Close()
	client := r.client()
	client.send(crlf("POST /a HTTP/1.1|Content-Length: 2||a"))
	note := <-r.notes
	client.send("b")
	client.expectReset()
	if x := r.expectRow(0, run.Failed, run.Refused); string(x.Request.Body) != "ab" || !strings.Contains(note, "refused") {
		t.Errorf("recorded %q and noted %q", x.Request.Body, note)
	}
}

func TestATimeoutConnectingIsNoWaitForAReply(t *testing.T) {
	silent := listen(t) // never answers the TLS handshake
	r := newRig(t, Options{Target: wire.TargetOptions{URL: "https://" + silent.Addr().String(), ConnectTimeout: 50 * time.Millisecond}})
	client := r.client()
	client.send(get)
	client.expectReset()
	if x := r.expectRow(0, run.Failed, ""); x.TimedOut != run.ForConnection {
		t.Errorf("timed out waiting for %q", x.TimedOut)
	}
}

func TestAClientThatGivesUp(t *testing.T) {
	const wait = 3 * halfCloseWithin
	for name, then := range map[string]func(target peer){
		"and the target hangs on":     func(peer) {},
		"and the target then closes":  func(target peer) { _ = target.Close() },
		"and the target then answers": func(target peer) { target.send(ok) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, Options{})
			client, target := r.ask(get)
			time.Sleep(wait)
			_ = client.Close()
			target.expectClose()
			then(target)
			if x := r.expectRow(0, run.Failed, run.Abandoned); x.Elapsed < wait {
				t.Errorf("it waited %v", x.Elapsed)
			}
		})
	}
}

func TestAClientsResetReachesTheTarget(t *testing.T) {
	freshAndKeptAlive(t, func(r *rig, earlier int) {
		client, target := r.askAfter(earlier, get)
		target.pass(client, halfReply)
		reset(client.Conn)
		target.expectReset()
		if x := r.expectRow(500, run.Malformed, run.Abandoned); x.Reply.BodyState != run.Cut || x.Reply.FullLength != 9 {
			r.t.Errorf("recorded %+v", x.Reply)
		}
	})
}

func TestAnUnfinishedRequestIsNotTheTargetsDelay(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(crlf("POST /a HTTP/1.1|Content-Length: 9||{}"))
	reset(client.Conn)
	target.expectReset()
	r.expectRow(0, run.Malformed, run.FramingLost)
}

func TestAClientThatHalfClosesStillGetsItsReply(t *testing.T) {
	freshAndKeptAlive(t, func(r *rig, earlier int) {
		client, target := r.askAfter(earlier, get)
		closeWrite(client.Conn)
		target.expectClose()
		target.pass(client, ok)
		_ = target.Close()
		client.expectClose()
		r.expectRow(200, run.Answered, "")
	})
}

func TestTheEndOfTheCaptureIsNobodysFault(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.ask(get)
	killed, _ := r.ask(get)
	slow, slowTarget := r.ask(get)
	r.proxy.Cut()
	_ = killed.Close()
	go r.stop()
	for !r.proxy.draining.Load() {
		time.Sleep(time.Millisecond)
	}
	slowTarget.pass(slow, ok)
	r.stop()
	endings := map[run.Ending]int{}
	for range 3 {
		endings[r.row().Ending]++
	}
	if endings[""] != 1 || endings[run.CaptureEnded] != 2 {
		t.Errorf("the endings are %v", endings)
	}
}

func TestAnIdleConnectionClosesOnBothSides(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(get)
	target.pass(client, ok)
	r.expectRow(200, run.Answered, "")
	target.pass(client, crlf("HTTP/1.1 408 Idle||"))
	_ = target.Close()
	client.expectClose()
}

func TestAReplyBeforeTheUploadEnds(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(crlf("PUT /a HTTP/1.1|Content-Length: 999999999||"))
	go func() { _, _ = io.CopyN(client, zeros{}, 999999999) }()
	target.pass(client, crlf("HTTP/1.1 413 Too Large|Content-Length: 0||"))
	_ = target.Close()
	if x := r.expectRow(413, run.Answered, ""); x.Request.BodyState != run.Cut || x.Request.FullLength != 999999999 {
		t.Errorf("the request is %s at %d bytes", x.Request.BodyState, x.Request.FullLength)
	}
}

type zeros struct{}

func (zeros) Read(b []byte) (int, error) { clear(b); return len(b), nil }
