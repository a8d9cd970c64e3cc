package study

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/codecoverage"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/comparison"
)

const document = `
openapi: 3.0.3
servers: [{url: /v1}]
paths:
  /a: {get: {operationId: listA, responses: {"200": {description: x}}}}
  /b/{id}: {get: {responses: {"200": {description: x}}}}
  /c: {get: {responses: {"200": {description: x}}}}
`

var began = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

// sample is a run to store. A step is "SECONDS TARGET STATUS BODY", where a body of ? was not recorded.
type sample struct {
	document, coverage string
	untimed            bool
	clock              time.Duration
	steps              []string
	tool               run.ToolRun
}

func (s sample) store(t *testing.T, dir string) string {
	t.Helper()
	var options run.Options
	if s.document != "" {
		options.Document = &run.Document{Root: "api.yaml", Files: map[string][]byte{"api.yaml": []byte(s.document)}}
	}
	w, err := run.Create(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	source := run.Source{Format: "capture", ClockStep: max(s.clock, time.Microsecond), ToolRun: s.tool}
	for _, step := range s.steps {
		x := run.Exchange{Method: "GET", Outcome: run.Answered, Request: run.Message{HeadersState: run.Whole}, Reply: run.Message{HeadersState: run.Whole}}
		var at float64
		var body string
		_, _ = fmt.Sscan(step, &at, &x.Target, &x.Status, &body)
		if method, target, named := strings.Cut(x.Target, ":"); named {
			x.Method, x.Target, x.Timed = method, target, true
		}
		if x.Target = "/v1" + x.Target; body != "?" {
			x.Reply.Body, x.Reply.BodyState = []byte(body), run.Whole
		}
		if x.Status == 0 {
			x.Outcome = run.Failed
		}
		if x.SentAt = began.Add(time.Duration(at * float64(time.Second))); s.untimed {
			x.SentAt, source.ClockStep = time.Time{}, 0
		}
		err = errors.Join(err, w.Add(&x))
	}
	if s.coverage != "" {
		err = errors.Join(err, w.Attach(codecoverage.Attachment, []byte("time,branch,line,method\n"+s.coverage)))
	}
	if err = errors.Join(err, w.Close(source)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func usual(steps ...string) sample { return sample{document: document, steps: steps} }

func quick(o Options) Options {
	o.Judging.Checks = []string{"F100,F920"}
	return o
}

func compare(t *testing.T, o Options, paths ...string) *comparison.Comparison {
	t.Helper()
	c, err := Compare(t.Context(), paths, quick(o))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// expect takes the values of each metric over the runs, with "-" for none.
func expect(t *testing.T, c *comparison.Comparison, want map[string]string) {
	t.Helper()
	for id, values := range want {
		var got []string
		for _, r := range c.Runs {
			if value, listed := r.Values[id]; !listed {
				t.Fatalf("there is no metric %s", id)
			} else if value.Known() {
				got = append(got, fmt.Sprintf("%.4g", float64(value)))
			} else {
				got = append(got, "-")
			}
		}
		if strings.Join(got, " ") != values {
			t.Errorf("%s with the budget %q: %s, want %s", id, c.Budget, got, values)
		}
	}
}

func noted(t *testing.T, c *comparison.Comparison, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(c.Notes, "\n"), part) {
			t.Errorf("no note says %q: %q", part, c.Notes)
		}
	}
}

func TestBudgetsAndAreas(t *testing.T) {
	dir := t.TempDir()
	// The last exchange was sent third, and took long.
	long := usual("0 /a 200", "1 /b/1 500 Error:full", "6 /c 200", "8 /b/2 503 Error:gone", "10 /nowhere 500 Error:full", "2 /c 404").store(t, filepath.Join(dir, "shop/x/1"))
	short := usual("100 /a 200", "104 /b/1 200").store(t, filepath.Join(dir, "shop/y/1"))
	whole := compare(t, Options{}, long, short)
	expect(t, whole, map[string]string{
		requests: "6 2", duration: "10 4", operations2xx: "2 2", operations500: "1 0", operations5xx: "1 0", faults: "2 0",
		"faults.HTTP_STATUS_500": "1 0", errorsRESTgym: "2 0", errorsARATRL: "2 0", errorsMessage: "2 0", restgymOperations: "2 2",
		"operationCoverage": "1 0.6667", "parameterCoverage": "- -", "replies5xx": "3 0",
		operations2xx + areaTime: "1.4 1.6", operations2xx + areaRequests: "1.667 1.833", errorsRESTgym + restgymTimeArea: "- -",
	})
	noted(t, whole, "fit no operation")
	for budget, want := range map[Budget]map[string]string{
		{Time: 2 * time.Second}: {requests: "3 1", operations2xx: "1 1", faults: "2 0", errorsMessage: "1 0", duration: "2 0"},
		{Time: Shortest}:        {requests: "3 2", operations2xx + areaTime: "1 1"},
		{Requests: 3}:           {requests: "3 2", operations2xx: "2 2", faults: "1 0", duration: "6 4"},
		{Requests: Shortest}:    {requests: "2 2", operations2xx: "1 2", "replies5xx": "1 0"},
	} {
		expect(t, compare(t, Options{Budget: budget}, long, short), want)
	}
}

func TestRESTgymsCheckpoints(t *testing.T) {
	dir := t.TempDir()
	s := sample{document: document, coverage: "2027-01-01T12:00:09Z,0.1,0.2,0.3\n2027-01-01T12:00:21Z,0.2,0.4,0.6\n2027-01-01T12:00:55Z,0.3,0.6,0.9\n"}
	for i := 1; i <= 350; i++ {
		at := map[bool]float64{true: float64(i) / 10, false: 20 + float64(i-200)*0.3}[i <= 200]
		s.steps = append(s.steps, fmt.Sprint(at, " /a ", map[int]string{50: "500 one", 150: "500 two", 200: "500 three"}[i], " 200"))
	}
	a := s.store(t, filepath.Join(dir, "ncs/x/1"))
	s.steps, s.coverage = s.steps[:300], ""
	b := s.store(t, filepath.Join(dir, "ncs/y/1"))
	expect(t, compare(t, Options{}, a, b), map[string]string{
		errorsRESTgym + restgymTimeArea: "110 110", errorsRESTgym + restgymRequestArea: "0.02333 0.02333",
		lineCoverage: "0.6 -", lineCoverage + restgymTimeArea: "18 -",
	})
	expect(t, compare(t, Options{OldRESTgym: true}, a, b), map[string]string{errorsRESTgym + restgymRequestArea: "7 7"})
	expect(t, compare(t, Options{Budget: Budget{Requests: 200}}, a, b), map[string]string{lineCoverage: "0.4 -", errorsRESTgym + restgymTimeArea: "20 20"})
}

func TestWhatIsNotKnownIsNotZero(t *testing.T) {
	dir := t.TempDir()
	sample{document: document, untimed: true, steps: []string{"0 /a 500 ?"}}.store(t, filepath.Join(dir, "one/x/1"))
	usual("0 /a 200", "1 /a 200").store(t, filepath.Join(dir, "one/y/1"))
	sample{steps: []string{"0 /a 500 x"}}.store(t, filepath.Join(dir, "two/x/1"))
	c := compare(t, Options{}, dir)
	expect(t, c, map[string]string{operations500: "1 0 -", faults: "1 0 -", errorsMessage: "- 0 1", duration: "- 1 0", "pathCoverage": "0.3333 0.3333 -"})
	noted(t, c, "y on two", "body of a server error was not recorded", "give a document with --spec")
	if m := c.Metric(operations500); m.Cell("two", "y").Mean.Known() || m.Ranking != nil || len(m.Pairs) != 1 || len(c.Overlaps) != 1 {
		t.Errorf("%+v", m)
	}
	cut := compare(t, Options{Budget: Budget{Time: time.Minute}}, dir)
	expect(t, cut, map[string]string{requests: "- 2 1"})
	noted(t, cut, "no times", "ended before the budget")

	silent := usual("0 /a 0")
	_, err := Compare(t.Context(), []string{silent.store(t, filepath.Join(dir, "p")), silent.store(t, filepath.Join(dir, "q"))}, quick(Options{}))
	if !errors.Is(err, ErrNothingAnswered) {
		t.Error(err)
	}
}

func TestDocumentsAreNotPooled(t *testing.T) {
	dir, spec := t.TempDir(), filepath.Join(t.TempDir(), "api.yaml")
	if err := os.WriteFile(spec, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	usual("0 /a 200").store(t, filepath.Join(dir, "one/x/1"))
	sample{steps: []string{"0 /c 200"}}.store(t, filepath.Join(dir, "one/y/1"))
	sample{document: "openapi: 3.0.3\npaths: {}", steps: []string{"0 /a 200"}}.store(t, filepath.Join(dir, "two/x/1"))
	for want, o := range map[string]Options{
		"--api-spec one=DOC":          {},
		"though each has its own":     {Judging: analyse.Options{Spec: spec}},
		"the study has only one, two": {Specs: map[string]string{"three": spec}},
	} {
		if _, err := Compare(t.Context(), []string{dir}, quick(o)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
	expect(t, compare(t, Options{Specs: map[string]string{"one": spec}}, dir), map[string]string{operations2xx: "1 1 0"})
}

func TestAReportJoinsAsAClaim(t *testing.T) {
	dir := t.TempDir()
	usual("0 /b/1 500", "1 /a 404").store(t, filepath.Join(dir, "shop/x/1"))
	usual("0 /c 500").store(t, filepath.Join(dir, "shop/x/2"))
	wfc := `{"schemaVersion": "0.9.0", "toolName": "EvoMaster", "toolVersion": "6.2.0", "executionTimeInSeconds": 60,
		"faults": {"foundFaults": [{"operationId": "GET:/v1/b/{other}", "faultCategories": [{"code": 100, "context": "a"}, {"code": 100, "context": "b"}]}]},
		"problemDetails": {"rest": {"evaluatedHttpCalls": 9, "endpointIds": ["GET:/v1/a", "GET:/v1/b/{other}"],
			"coveredHttpStatus": [{"endpointId": "GET:/v1/a", "httpStatus": [200]}, {"endpointId": "GET:/v1/b/{other}", "httpStatus": [500]}]}}}`
	for _, name := range []string{"shop/evo/1/report.json", "shop/x/report.json"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(wfc), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	c := compare(t, Options{From: "0.9.0"}, dir)
	expect(t, c, map[string]string{
		requests: "9 2 1", operations2xx: "1 0 0", operations500: "1 1 1", errorsMessage: "- 1 1",
		faults: "1 2 1", faultsAnyKind: "1 2 1", "faults.RESTEST_UNDECLARED_STATUS_CODE": "0 1 0",
	})
	noted(t, c, "own claim", "lies beside runs")
	o := c.Overlaps[0]
	want := []comparison.Finder{{Tool: "evo (own claim)", Runs: 1, Union: 1, InEveryRun: 1}, {Tool: "x", Runs: 2, Union: 3, Only: 2}}
	if !slices.Equal(o.Finders, want) || o.ByAll != 1 || o.Unshared != 0 || !c.Runs[0].OwnClaim {
		t.Errorf("%+v", o)
	}
}

func TestAShardLeavesAllThatCompareNeeds(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"shop/x/1", "shop/x/2", "shop/y/1"} {
		usual("0 /a 200", "1 /c 500 "+name).store(t, filepath.Join(dir, name))
	}
	inputs, err := discover.Find(t.Context(), []string{dir}, discover.Options{})
	for k := 1; k <= 2; k++ {
		err = errors.Join(err, Prepare(t.Context(), Shard{k, 2}.Of(inputs), quick(Options{}).Judging))
	}
	if err != nil {
		t.Fatal(err)
	}
	// Facts that are deleted would come back if a run were judged again.
	facts := func() []string {
		paths, _ := filepath.Glob(filepath.Join(dir, "*/*/*/derived/facts-*"))
		return paths
	}
	for _, path := range facts() {
		_ = os.Remove(path)
	}
	expect(t, compare(t, Options{Budget: Budget{Requests: 1}, By: []string{"tool", "repetition"}, OldRESTgym: true}, dir), map[string]string{faults: "0 0 0"})
	added := usual("0 /a 500").store(t, filepath.Join(dir, "shop/y/2"))
	var first, second bytes.Buffer
	for _, out := range []*bytes.Buffer{&first, &second} {
		if err := compare(t, Options{}, dir).Write(out, comparison.Options{Format: "json"}); err != nil {
			t.Fatal(err)
		}
	}
	if judged := facts(); len(judged) != 1 || !strings.HasPrefix(judged[0], added) {
		t.Errorf("judged again: %v", judged)
	}
	if first.String() != second.String() {
		t.Error("the cache changed the result")
	}
}

// fromValues makes a comparison of one metric, with a row for each API and one run for each tool.
func fromValues(id string, rows [][]float64) *comparison.Comparison {
	s, c := &study{}, &comparison.Comparison{Tools: []string{"X", "Y", "Z"}}
	for i, row := range rows {
		c.APIs = append(c.APIs, fmt.Sprint(i))
		for j, value := range row {
			s.entries = append(s.entries, &entry{Run: comparison.Run{API: c.APIs[i], Tool: c.Tools[j], Values: map[string]comparison.Number{id: comparison.Number(value)}}})
		}
	}
	m := metric{Metric: comparison.Metric{ID: id}}
	s.summarise(c, &m)
	c.Metrics = append(c.Metrics, m.Metric)
	return c
}

func TestTheLeaguesTwoReadingsHaveDifferentWinners(t *testing.T) {
	// The last API lacks a tool, and so counts for nobody.
	c := fromValues(errorsRESTgym, [][]float64{{100, 10, 10}, {1, 3, 2}, {1, 3, 2}, {0, 1000}})
	l := league(c)
	var got []string
	for _, s := range slices.Concat(l.Scores, l.PerAPI) {
		got = append(got, fmt.Sprintf("%.3f", s.FaultDetection))
	}
	if want := "1.154 -0.557 -0.597 -0.282 0.474 -0.192"; strings.Join(got, " ") != want || l.Scores[0].Effectiveness.Known() {
		t.Errorf("%v, want %s", got, want)
	}
	r := c.Metrics[0].Ranking
	if want := []comparison.Number{7.0 / 3, 1.5, 6.5 / 3}; !reflect.DeepEqual(r.MeanRanks, want) || len(r.APIs) != 3 || len(r.Nemenyi) != 3 {
		t.Errorf("%+v", r)
	}
}

func TestPairsAreCorrectedAsOneFamily(t *testing.T) {
	cell := func(tool string, values ...comparison.Number) comparison.Cell {
		return comparison.Cell{Tool: tool, Values: values}
	}
	pairs := []comparison.Pair{
		testPair(cell("a", 1, 2, 3, 4, 5), cell("b", 6, 7, 8, 9, 10)),
		testPair(cell("a", 4, 4, 4, 4), cell("b", 4, 4, 4, 4)),
		// The approximation puts this below 0.05, which three runs each cannot bear out.
		testPair(cell("a", 2, 2, 2), cell("b", 1, 1, 1)),
	}
	correct(pairs)
	got := fmt.Sprintf("%s %.4f|%s %t|%s %.3f", pairs[0].Higher, pairs[0].Holm, pairs[1].Higher, pairs[1].Holm.Known(), pairs[2].Higher, pairs[2].P)
	if want := "b 0.0238| false| 0.047"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func ExampleCompare() {
	c, err := Compare(context.Background(), []string{"../../testdata/study/toolshed/*/1/traffic.har.gz"},
		Options{Judging: analyse.Options{Spec: "../../testdata/demo/openapi.yaml", Checks: []string{"restest"}}, Budget: Budget{Requests: 50}})
	if err != nil {
		panic(err)
	}
	for _, r := range c.Runs {
		fmt.Println(r.API, r.Tool, r.Values["requests"])
	}
	// Output:
	// toolshed stateful 50
	// toolshed stateless 50
}

func TestSequencesTooQuickForTheClockAreNotZero(t *testing.T) {
	dir := t.TempDir()
	for name, steps := range map[string][]string{
		"a": {"0 PUT:/pets/1 201", "0 PUT:/pets/1 201"},
		"b": {"0 PUT:/pets/1 201", "2 PUT:/pets/1 201"},
		"c": {"0 PUT:/pets/1 201", "2 PUT:/pets/1 200"},
	} {
		clock := map[string]time.Duration{"a": time.Second}[name]
		sample{document: "{openapi: 3.0.3, paths: {'/v1/pets/{id}': {put: {}}}}", clock: clock, steps: steps}.store(t, filepath.Join(dir, "api", name, "1"))
	}
	var o Options
	o.Judging.Checks = []string{"F115"}
	c, err := Compare(t.Context(), []string{dir}, o)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, map[string]string{"faults.HTTP_REPEATED_CREATE_PUT": "- 1 0", faults: "- 1 0"})

	// With a kind that all could show, the one fault is still nobody's alone, and there is no overlap to plot.
	o.Judging.Checks = []string{"F100,F115"}
	if c, err = Compare(t.Context(), []string{dir}, o); err != nil {
		t.Fatal(err)
	}
	if err := c.Write(io.Discard, comparison.Options{Format: "html"}); err != nil || c.Overlaps[0].Unshared != 1 || c.Overlaps[0].Finders[1].Only != 0 {
		t.Errorf("%v, %+v", err, c.Overlaps)
	}
}

func TestTotalsCountOnlyKindsThatEveryRunCouldShow(t *testing.T) {
	dir := t.TempDir()
	// All have the same faults, but the clock of one is too coarse to show that the PUT was repeated.
	for name, second := range map[string]string{"one/coarse/1": "0", "one/fine/1": "2", "two/fine/1": "2"} {
		steps := []string{"0 PUT:/pets/1 201", second + " PUT:/pets/1 201", "4 PUT:/pets/2 500"}
		clock := map[string]time.Duration{"one/coarse/1": time.Second}[name]
		sample{document: "{openapi: 3.0.3, paths: {'/v1/pets/{id}': {put: {}}}}", clock: clock, steps: steps}.store(t, filepath.Join(dir, name))
	}
	c, err := Compare(t.Context(), []string{dir}, Options{Judging: analyse.Options{Checks: []string{"F100,F115"}}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, map[string]string{
		faults: "1 1 2", faults + areaRequests: "0.3333 0.3333 1", faultsAnyKind: "1 2 2", "faults.HTTP_REPEATED_CREATE_PUT": "- 1 1",
	})
	noted(t, c, "F115 is left out of every total of faults on one")
	if m := c.Metric(faults); m.Title != narrowedTitle || m.Cell("one", "coarse").Rank != m.Cell("one", "fine").Rank {
		t.Errorf("%+v", m)
	}
}
