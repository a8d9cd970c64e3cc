package analyse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/queries"
)

func TestASmallRunOfWideItemsIsJudgedInLittleMemory(t *testing.T) {
	const items = 1000
	var traffic strings.Builder
	members := wideMembers(150)
	for i := range items {
		fmt.Fprintf(&traffic, "PUT /pets/%d -> 200\n>> {%s\"name\": \"new\"}\n<< {%[2]s\"name\": \"new\"}\n", i, members)
		fmt.Fprintf(&traffic, "GET /pets/%d -> 200\n<< {%s\"name\": \"old\"}\n", i, members)
	}
	in := storeAt(t, "a", traffic.String())
	options := analyse.Options{Checks: []string{"HTTP_UPDATE_READ_INCONSISTENCY"}, Memory: 128 << 20}
	reports, err := must(analyse.NewJudge(t.Context(), options)).Reports(t.Context(), []analyse.Input{in})
	if err != nil {
		t.Fatal(err)
	}
	if totals := reports[0].Totals; totals.Errors+totals.Warnings != items {
		t.Errorf("got %+v, want a fault in each of the %d updates", totals, items)
	}
}

// The few facts of one rule are loaded as a table. Those that a query then asks for are too large for that.
func TestARunIsReportedAfterAQueryHasWidenedItsFacts(t *testing.T) {
	const items = 100
	var traffic strings.Builder
	members := wideMembers(150)
	for i := range items {
		fmt.Fprintf(&traffic, "PUT /pets/%d -> 200\n>> {%s\"name\": \"new\"}\n<< {%[2]s\"name\": \"new\"}\n", i, members)
		fmt.Fprintf(&traffic, "GET /pets/%d -> 200\n<< {%s\"name\": \"new\"}\n", i, members)
		fmt.Fprintf(&traffic, "DELETE /pets/%d -> 500\n", i)
	}
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"F100"}, Memory: 32 << 20}))
	judged := must(judge.Open(t.Context(), storeAt(t, "a", traffic.String())))
	defer func() { _ = judged.Close() }()
	for _, query := range []string{"SELECT count(*) FROM findings", "SELECT count(sent_members) FROM exchanges"} {
		counts := must(analyse.Select(t.Context(), must(judged.SQL(t.Context())), query, queries.Single[int64]))
		if counts[0] != items {
			t.Errorf("%s gave %d, want %d", query, counts[0], items)
		}
	}
	built, err := judged.Report(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if built.Totals.Errors != items {
		t.Errorf("got %+v, want %d errors", built.Totals, items)
	}
}

// wideMembers is the text of some members of a JSON object, each with a comma after it.
func wideMembers(count int) string {
	var members strings.Builder
	for i := range count {
		fmt.Fprintf(&members, `"member%d": "a value of a usual length", `, i)
	}
	return members.String()
}
