package facts_test

import (
	"context"
	"fmt"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/capture/run"
)

func ExampleViolations() {
	document, err := contract.Load(context.Background(), "../../../testdata/demo/openapi.yaml", contract.Options{})
	if err != nil {
		panic(err)
	}
	x := &run.Exchange{Method: "GET", Target: "/v1/opening-hours", Status: 200, Reply: run.Message{
		Headers: run.AppendHeader(nil, "Content-Type", "application/json"),
		Body:    []byte(`{"opens": 9, "closes": "18:30"}`),
	}}
	operation := document.Router(nil).Route(x.Method, x.Target).Operation
	fmt.Println(operation.Name, facts.Violations(operation, x))
	// Output: getOpeningHours [/opens: expected a string, found 9]
}
