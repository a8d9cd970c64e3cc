package replay

import (
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"

	"github.com/rejudge/rejudge/capture/wire"
)

func TestAReplayWithNoDescriptorsBlamesItself(t *testing.T) {
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		// The second request needs a new connection, and can have none.
		w.Header().Set("Connection", "close")
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: usual.Max})
	}))
	defer server.Close()
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual) }()
	target, err := wire.NewTarget(wire.TargetOptions{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	player := &Player{target: target, options: Options{Timeout: DefaultTimeout}}
	c := connection{quiet: map[int]int{}}
	for range 2 {
		c.roundTrip(t.Context(), player, []byte(written("GET /a HTTP/1.1|Host: h||")), exchange("GET /a", ""))
	}
	if c.shortage == nil {
		t.Error("the shortage was taken for the target's failure")
	}
}
