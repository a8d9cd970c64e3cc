package analyse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

func reportOn(t *testing.T, in analyse.Input, o analyse.Options) *report.Report {
	t.Helper()
	return must(must(analyse.NewJudge(t.Context(), o)).Reports(t.Context(), []analyse.Input{in}))[0]
}

func describeProblems(r *report.Report) string {
	var lines []string
	for _, p := range r.Problems {
		lines = append(lines, fmt.Sprintf("%d %q %v", p.Count, p.Cause, p.Operations))
	}
	return strings.Join(lines, "\n")
}

const failures = `GET /pets/1?q=bob -> 500
<< {"message": "no row for bob at 10:02"}
GET /pets?q=ann -> 500
<< {"message": "no row for ann at 11:30"}
GET /pets/2 -> 500
<< {"message": "pool is full"}
GET /pets/3?q=full -> 500
<< {"message": "pool is full"}
GET /pets/4 -> 500
<< Internal Server Error
GET /pets -> 500
<< Internal Server Error
POST /payments/17 -> 500
POST /payments/18 -> 500
POST /refunds/17 -> 500
`

func TestFindingsAreGroupedByCause(t *testing.T) {
	t.Parallel()
	in := storeAt(t, "a", failures)
	r := reportOn(t, in, analyse.Options{Checks: []string{"F100"}})
	const want = `2 "no row for at" [getPet listPets]
2 "pool is full" [getPet]
1 "Internal Server Error" [getPet]
1 "Internal Server Error" [listPets]
2 "" [POST /payments/{id}]
1 "" [POST /refunds/{id}]`
	if got := describeProblems(r); got != want || r.Totals.Faults != 9 {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	var rows string
	for _, p := range r.Problems {
		rows += fmt.Sprintf("%s,%d,%d\n", p.Problem, p.Count, p.FirstSeq)
	}
	for _, sql := range []string{
		"SELECT problem, count, first_seq FROM problems WHERE code = 100",
		"SELECT problem, count(*), min(seq) FROM findings WHERE code = 100 GROUP BY ALL ORDER BY 3",
	} {
		if got := must(ask(t, sql, in)); got != rows {
			t.Errorf("%s gave\n%swant\n%s", sql, got, rows)
		}
	}
	if got := must(ask(t, `SELECT replies FROM "errors-by-message" WHERE message = 'pool is full'`, in)); got != "2\n" {
		t.Errorf("errors-by-message counts %s", got)
	}
}

func TestAWordThatKeepsChangingIsNoPartOfACause(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("GET /pets/1 -> 500\n<< owner table has no wallet\n", 3)
	for _, name := range strings.Fields("ann bob cy di ed flo gus hal ida jo") {
		text += "GET /pets/1 -> 500\n<< owner " + name + " has no wallet\n"
	}
	r := reportOn(t, storeAt(t, "a", text), analyse.Options{Checks: []string{"F100"}})
	const want = `3 "owner table has no wallet" [getPet]
10 "owner has no wallet" [getPet]`
	if got := describeProblems(r); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestACauseHoldsNoSecretThatAnotherExchangeShows(t *testing.T) {
	t.Parallel()
	const token = "lettersonly+andmoreletters"
	dir := filepath.Join(t.TempDir(), "run")
	w := must(run.Create(dir, run.Options{Scratch: true}))
	login := run.Message{Headers: run.Headers("Authorization: Bearer " + token + "\r\n"), HeadersState: run.Whole}
	failure := run.Message{Body: []byte("session " + token + " is locked"), BodyState: run.Whole}
	check(t, w.Add(&run.Exchange{Method: "GET", Target: "/a", Outcome: run.Answered, Status: 500, Reply: failure}))
	check(t, w.Add(&run.Exchange{Method: "GET", Target: "/a", Outcome: run.Answered, Status: 200, Request: login}))
	check(t, w.Close(run.Source{Credentials: run.CredentialsKept}))
	r := reportOn(t, analyse.Input{Path: dir}, analyse.Options{Checks: []string{"F100"}})
	if got := r.Problems[0].Cause; got != "session is locked" {
		t.Errorf("the cause is %q", got)
	}
}

// Settings and baselines hold these hashes, so one is pinned.
func TestAProblemHasOneHashInEveryRunAndCatalogue(t *testing.T) {
	t.Parallel()
	for version, text := range map[string]string{
		"0.7.0": "GET /pets/1 -> 500\n<< pool 7 is full\n",
		"0.9.0": "GET /pets -> 200\nDELETE /pets/9 -> 500\n<< {\"error\": \"pool 12 is full\"}\n",
	} {
		r := reportOn(t, storeAt(t, "a", text), analyse.Options{Catalogue: version, Checks: []string{"F100"}})
		if got := r.Problems[0].Problem; got != "p2aadf0a9f27" || r.Findings[0].Problem != got {
			t.Errorf("%s: the hash is %s", version, got)
		}
	}
}

func TestAUsersRuleGivesCauses(t *testing.T) {
	t.Parallel()
	rule := filepath.Join(t.TempDir(), "rule.sql")
	const text = `-- id: ACME
-- severity: warning
SELECT seq, method || ' password=hunter2hunter2' AS cause, method = 'POST' AS per_operation FROM exchanges`
	if err := os.WriteFile(rule, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r := reportOn(t, storeAt(t, "a", failures), analyse.Options{Checks: []string{"ACME"}, Rules: []string{rule}})
	var counts []int64
	for _, p := range r.Problems {
		counts = append(counts, p.Count)
	}
	if got := describeProblems(r); !slices.Equal(counts, []int64{6, 2, 1}) || strings.Contains(got, "hunter2") {
		t.Errorf("got\n%s", got)
	}
}

func TestEveryProblemIsSampledWithItsSimplestRequestFirst(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("GET /pets/1000 -> 500\n<< pool is full\n", 20) + "GET /pets/1 -> 500\n<< pool is full\n"
	for _, part := range strings.Fields("disk cache queue heap stack table") {
		text += strings.Repeat("GET /pets/2 -> 500\n<< "+part+" is full\n", 2)
	}
	r := reportOn(t, storeAt(t, "a", text), analyse.Options{Checks: []string{"F100"}})
	var sampled []int64
	for _, f := range r.Findings {
		sampled = append(sampled, f.Seq)
	}
	if want := []int64{21, 22, 24, 26, 28, 30, 32}; !slices.Equal(sampled, want) {
		t.Errorf("sampled %v, want %v", sampled, want)
	}
	if got := r.Problems[0].ByOperation[0].Examples; !slices.Equal(got, []int64{21, 1, 2, 3, 4}) {
		t.Errorf("the examples are %v", got)
	}
}
