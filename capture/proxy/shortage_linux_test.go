package proxy

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/wire"
)

// withoutDescriptors runs use while the process can open nothing. Its callers must not be parallel tests.
func withoutDescriptors(t *testing.T, use func()) {
	t.Helper()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual) }()
	use()
}

func TestAProxyWithNoDescriptorsBlamesItself(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "localhost"} {
		url := "http://" + strings.Replace(listen(t).Addr().String(), "127.0.0.1", host, 1)
		r := newRig(t, Options{Target: wire.TargetOptions{URL: url}})
		client := r.client()
		r.await(func() bool { return len(r.proxy.openRelays()) == 1 })
		withoutDescriptors(t, func() {
			client.send(get)
			client.expectReset()
		})
		r.stop()
		if !errors.As(r.proxy.Err(), new(*wire.ShortageError)) || len(r.proxy.Unrecorded()) != 1 {
			t.Errorf("%s: got %v and %q", host, r.proxy.Err(), r.proxy.Unrecorded())
		}
	}
}

func TestAFullProxyWaitsForAPlaceAndThenTurnsClientsAway(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	for range cap(r.proxy.room.places) - 1 {
		r.proxy.room.places <- struct{}{}
	}
	first, firstTarget := r.ask(get)
	firstTarget.pass(first, ok)
	second := r.client()
	second.send(get)
	reset(first.Conn)
	secondTarget := r.accept()
	secondTarget.expect(get)
	secondTarget.pass(second, ok)
	if r.row().Status+r.row().Status != 400 || r.proxy.Err() != nil {
		t.Errorf("a client that waited was failed: %v", r.proxy.Err())
	}
	r.client().expectReset()
	if r.proxy.Err() == nil {
		t.Error("a client was turned away in silence")
	}
}

func TestTheGoRecorderDoesNotBlameTheServerForItsOwnShortage(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	dir := filepath.Join(t.TempDir(), "run")
	recorder, err := record.Begin(dir, record.Options{})
	if err != nil {
		t.Fatal(err)
	}
	client := &http.Client{Transport: recorder.Transport(&http.Transport{})}
	withoutDescriptors(t, func() {
		if reply, err := client.Get(server.URL); err == nil {
			_ = reply.Body.Close()
		}
	})
	err = recorder.Close()
	if rows := stored(t, dir, false); len(rows) > 0 || !errors.As(err, new(*wire.ShortageError)) {
		t.Errorf("stored %d exchanges, and Close gave %v", len(rows), err)
	}
}
