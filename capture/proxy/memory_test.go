package proxy

import (
	"context"
	"fmt"
	"io"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestFinishedExchangesLeaveMemory(t *testing.T) {
	const batch, total = 100, 200_000
	r := &rig{t: t, target: listen(t)}
	var err error
	if r.proxy, err = Listen(Options{Target: wire.TargetOptions{URL: "http://" + r.target.Addr().String()}, Listen: ":0"}); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	answered := 0
	serving.Go(func() {
		r.proxy.Serve(ctx, func(x *run.Exchange) { answered += x.Status / 200 })
	})
	requests, replies, before := strings.Repeat(get, batch), strings.Repeat(ok, batch), liveHeap()
	client, target := r.ask(requests)
	for range total/batch - 1 {
		target.pass(client, replies)
		client.pass(target, requests)
	}
	target.pass(client, replies)
	grown := liveHeap() - before
	stop()
	if serving.Wait(); answered != total || grown > 2<<20 {
		t.Errorf("%d exchanges were recorded and the heap grew by %d bytes", answered, grown)
	}
}

func TestAHugeReplyStreamsThroughAndIsStoredCut(t *testing.T) {
	const size = 2<<30 + 1
	r := newRig(t, Options{MaxBody: 1000})
	client, target := r.ask(get)
	for _, conn := range []net.Conn{client, target} {
		_ = conn.SetDeadline(time.Time{})
	}
	target.pass(client, fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n", int64(size)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	go func() { _, _ = io.CopyBuffer(target, io.LimitReader(zeros{}, size), make([]byte, 256<<10)) }()
	n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, io.LimitReader(client, size), make([]byte, 256<<10))
	runtime.ReadMemStats(&after)
	x := r.expectRow(200, run.Answered, "")
	if n != size || err != nil || len(x.Reply.Body) != 1000 || x.Reply.BodyState != run.Cut || x.Reply.FullLength != size {
		t.Errorf("passed %d bytes (%v), kept %d of %d", n, err, len(x.Reply.Body), x.Reply.FullLength)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 8<<20 {
		t.Errorf("allocated %d bytes", allocated)
	}
}
