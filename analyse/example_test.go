package analyse_test

import (
	"context"
	"fmt"
	"os"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
)

func ExampleJudge_Reports() {
	ctx := context.Background()
	judge := must(analyse.NewJudge(ctx, analyse.Options{Spec: "../testdata/demo/openapi.yaml", Catalogue: "0.7.0", Checks: []string{"F100", "F101"}}))
	for _, r := range must(judge.Reports(ctx, must(discover.Find(ctx, []string{"../testdata/demo/traffic.har"}, discover.Options{})))) {
		for _, kind := range r.FaultsByCategory {
			fmt.Println(kind.Code, kind.ID)
		}
	}
	// Unordered output:
	// 100 HTTP_STATUS_500
	// 101 SCHEMA_INVALID_RESPONSE
}

func ExampleJudge_Query() {
	ctx := context.Background()
	query := analyse.Query{SQL: "SELECT tool, count(*) AS runs FROM runs GROUP BY ALL ORDER BY ALL", Format: "csv"}
	if err := must(analyse.NewJudge(ctx, analyse.Options{})).Query(ctx, must(discover.Find(ctx, []string{"../testdata/study"}, discover.Options{})), query, os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// tool,runs
	// stateful,3
	// stateless,3
}
