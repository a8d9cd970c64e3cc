package record_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/rejudge/rejudge/capture/record"
)

func TestATryThatTheServerDropsIsAnExchange(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	recorder, err := record.Begin(t.TempDir(), record.Options{})
	if err != nil {
		t.Fatal(err)
	}
	client := &http.Client{Transport: recorder.Transport(server.Client().Transport)}
	for range 2 {
		reply, err := client.Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		_ = reply.Body.Close()
	}
	if err := recorder.Close(); err != nil {
		t.Fatal(err)
	}
	if got := recorder.Counts().String(); got != "3 exchanges (2 2xx, 1 no reply)" {
		t.Errorf("stored %s", got)
	}
}
