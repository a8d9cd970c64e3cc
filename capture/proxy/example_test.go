package proxy_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/rejudge/rejudge/capture/proxy"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func ExampleListen() {
	api := httptest.NewServer(http.NotFoundHandler())
	defer api.Close()
	p, err := proxy.Listen(proxy.Options{Target: wire.TargetOptions{URL: api.URL}, Listen: "127.0.0.1:0"})
	if err != nil {
		panic(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		if reply, err := http.Get(p.URL() + "/pets/1"); err == nil {
			_ = reply.Body.Close()
		}
	}()
	p.Serve(ctx, func(x *run.Exchange) { fmt.Println(x.Method, x.Target, x.Status) })
	// Output: GET /pets/1 404
}
