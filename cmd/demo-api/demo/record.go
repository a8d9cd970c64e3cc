package demo

import (
	"context"
	"errors"

	"github.com/rejudge/rejudge/capture/proxy"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/wire"
)

// Recording is a test of a fresh API, as the capture proxy sees it.
type Recording struct {
	Switches []string
	Traffic  Traffic
	// Port is the API's; 0 takes any.
	Port    uint16
	Options record.Options
}

// Store plays the test and writes it as a run in the folder dir.
func (r Recording) Store(ctx context.Context, dir string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	origin, err := Serve(ctx, r.Port, r.Switches...)
	if err != nil {
		return err
	}
	p, err := proxy.Listen(proxy.Options{Target: wire.TargetOptions{URL: origin}, Listen: "127.0.0.1:0", Host: proxy.HostTarget})
	if err != nil {
		return err
	}
	r.Options.Format = "capture"
	recorder, err := record.Begin(dir, r.Options)
	if err != nil {
		return errors.Join(err, p.Close())
	}
	relaying, endRelay := context.WithCancel(ctx)
	driven := make(chan error, 1)
	go func() {
		defer endRelay()
		_, err := Drive(ctx, p.URL(), r.Traffic)
		driven <- err
	}()
	p.Serve(relaying, recorder.Add)
	return errors.Join(<-driven, recorder.Close())
}
