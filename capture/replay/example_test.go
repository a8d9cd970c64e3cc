package replay_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func ExamplePlayer_Play() {
	mended := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer mended.Close()
	r, err := run.Open("../../testdata/format-1/sealed")
	if err != nil {
		panic(err)
	}
	defer func() { _ = r.Close() }()
	// Exchange 122 timed out.
	sequence, err := replay.InOrder(r, []int64{122})
	if err != nil {
		panic(err)
	}
	player, err := replay.New(sequence, replay.Options{Target: wire.TargetOptions{URL: mended.URL}})
	if err != nil {
		panic(err)
	}
	dir, err := os.MkdirTemp("", "replay-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	recorder, err := record.Begin(dir, record.Options{})
	if err != nil {
		panic(err)
	}
	err = player.Play(context.Background(), recorder, func(result replay.Result) {
		fmt.Println(
			result.Recorded.Seq,
			result.Exchange.Target,
			"was",
			result.Recorded.Status,
			"now",
			result.Exchange.Status,
		)
	})
	if err := errors.Join(err, recorder.Close()); err != nil {
		panic(err)
	}
	// Output: 122 /v1/tools was 0 now 200
}
