package run_test

import (
	"fmt"

	"github.com/rejudge/rejudge/capture/run"
)

func ExampleOpen() {
	r, err := run.Open("../../testdata/format-1/sealed")
	if err != nil {
		panic(err)
	}
	defer func() { _ = r.Close() }()
	for x, err := range r.All() {
		if err != nil {
			panic(err)
		}
		if x.Outcome != run.Answered {
			fmt.Println(x.Seq, x.Method, x.Target, x.Reason)
		}
	}
	// Output:
	// 122 GET /v1/tools timed out
	// 123 GET /v1/tools the body broke off
}
