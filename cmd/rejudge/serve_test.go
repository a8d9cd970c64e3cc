package main

import (
	"context"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rejudge/rejudge/cmd/demo-api/demo"
)

// serve starts a fresh demo API with the given faults, and sets $API to its origin and $TOKEN to a
// member's token: serve crash gone
func serve(ts *testscript.TestScript, _ bool, switches []string) {
	ctx, stop := context.WithCancel(context.Background())
	ts.Defer(stop)
	origin, err := demo.Serve(ctx, 0, switches...)
	ts.Check(err)
	ts.Setenv("API", origin)
	ts.Setenv("TOKEN", demo.Token(demo.Members[0]))
}
