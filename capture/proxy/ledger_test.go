package proxy

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// play shows a ledger the client's bytes and then the target's, in pieces of the given size.
func play(mode HostMode, requests, replies []byte, size int) (sent []byte, rows []*run.Exchange) {
	p := &Proxy{
		target: &wire.Target{Origin: "http://t", Authority: "t", Host: "t", Port: "80"}, replaceHost: mode == HostTarget, port: "none",
		record: func(x *run.Exchange) { rows = append(rows, x.Clone()) },
	}
	l, now := &ledger{proxy: p, editor: headEditor{proxy: p}}, time.Now()
	for piece := range slices.Chunk(requests, size) {
		sent, _ = l.fromClient(sent, piece, now)
		l.settle(now)
	}
	sent = append(sent, l.editor.release()...)
	for piece := range slices.Chunk(replies, size) {
		l.fromTarget(piece, now)
		l.settle(now)
	}
	l.end(wire.ReadFailure(io.EOF), true, now)
	l.close()
	return sent, rows
}

func FuzzLedger(f *testing.F) {
	for _, c := range oddExchanges() {
		if request, reply := c.messages(); len(request)+len(reply) < 1000 {
			f.Add([]byte(request+get), []byte(reply+ok), uint8(6))
		}
	}
	f.Add([]byte(crlf("CONNECT t:80 HTTP/1.1||GET http://t?a HTTP/1.1|Proxy-Connection: a||")), []byte(ok), uint8(3))
	f.Fuzz(func(t *testing.T, requests, replies []byte, size uint8) {
		play(HostTarget, requests, replies, int(size)+1)
		sent, rows := play(HostKeep, requests, replies, int(size)+1)
		forProxy := bytes.Contains(bytes.ToLower(requests), []byte(plainScheme)) || bytes.Contains(requests, []byte("CONNECT "))
		if !forProxy && !bytes.Equal(sent, requests) {
			t.Fatalf("%q was sent as %q", requests, sent)
		}
		for _, x := range rows {
			if x.Outcome == "" || (x.Outcome == run.Answered) != (x.Ending == "") || x.Outcome == run.Answered && x.Status == 0 {
				t.Fatalf("recorded %+v", x)
			}
		}
	})
}
