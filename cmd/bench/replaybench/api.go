package main

import (
	"fmt"
	"net"
	"sync/atomic"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// api answers each request as the run says that it was answered, so that a replay meets the same
// replies and faults, and has as much to judge as it would have in earnest.
type api struct {
	net.Listener
	replies  map[string][]byte
	requests atomic.Int64
}

func question(x *run.Exchange) string { return x.Method + x.Target + string(x.Request.Body) }

func serve(r *run.Run) (*api, error) {
	a := &api{replies: map[string][]byte{}}
	for x, err := range r.All() {
		if err != nil {
			return nil, err
		}
		reply := fmt.Appendf(nil, "HTTP/1.1 %d %s\r\nContent-Length: %d\r\n", x.Status, x.StatusText, len(x.Reply.Body))
		for name, value := range x.Reply.Headers.All() {
			if !run.SameName(name, "Content-Length") {
				reply = run.AppendHeader(reply, name, value)
			}
		}
		a.replies[question(x)] = fmt.Appendf(reply, "\r\n%s", x.Reply.Body)
	}
	var err error
	if a.Listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	go func() {
		for conn, err := a.Accept(); err == nil; conn, err = a.Accept() {
			go a.answer(conn)
		}
	}()
	return a, nil
}

func (a *api) answer(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	var request wire.Parser
	var x run.Exchange
	buffer := make([]byte, 32<<10)
	for {
		n, err := conn.Read(buffer)
		if err != nil {
			return
		}
		if request.Feed(buffer[:n]); request.Stage() < wire.Done {
			continue
		}
		request.FillRequest(&x)
		reply, known := a.replies[question(&x)]
		if !known {
			reply = []byte("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
		}
		a.requests.Add(1)
		_, _ = conn.Write(reply)
		request.BeginRequest()
	}
}
