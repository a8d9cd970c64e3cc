package study

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

// reportOn returns rejudge's own report on a run or a recording.
func reportOn(t *testing.T, path, format string, o analyse.Options) string {
	t.Helper()
	judge := must(analyse.NewJudge(t.Context(), o))
	reports := must(judge.Reports(t.Context(), must(discover.Find(t.Context(), []string{path}, discover.Options{}))))
	var text strings.Builder
	if err := report.WriteAll(&text, format, reports, report.Options{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// harOf has a GET of /v1/a for each reply. An empty reply is a 200 whose body was left out.
func harOf(replies ...string) string {
	var entries []string
	for i, reply := range replies {
		entries = append(entries, fmt.Sprintf(`{"startedDateTime":"2027-01-01T00:00:0%d.123Z","time":1,
			"request":{"method":"GET","url":"http://h/v1/a","headers":[]},
			"response":{"headers":[{"name":"Server","value":"x"}],%s}}`, i, cmp.Or(reply, `"status":200,"content":{"size":9}`)))
	}
	return `{"log":{"version":"1.2","entries":[` + strings.Join(entries, ",") + `]}}`
}

func TestAReportCountsAsItsRunWould(t *testing.T) {
	const (
		log    = `"status_code","path","method"` + "\n"
		traces = "faults.SECURITY_LEAKED_STACK_TRACES"
		failed = `"status":500,"content":{"size":4,"text":"boom"}`
	)
	dir := writeFiles(t, map[string]string{
		"api.yaml":      document,
		"settings.yaml": "suppress: [{kind: F100, operation: listA, reason: known}]",
		"500.csv":       log + "500,/v1/a,GET\n500,/v1/c,GET\n500,/c,GET\n",
		"200.csv":       log + "200,/v1/a,GET\n",
		"methods.csv":   log + "200,/v1/a,PUT\n200,/v1/a,POST\n200,/v1/b/x,PUT\n200,/v1/b/y,PUT\n200,/v1/z,PUT\n",
		"bodiless.har":  harOf("", "", `"status":204,"content":{"size":0}`),
		"lost.har":      harOf(failed, failed, `"status":500,"content":{"size":9}`),
	})
	for _, c := range []struct{ name, recording, spec, metric, want string }{
		{"no document", "500.csv", "", faults, "- -"},
		{"suppressed", "500.csv", "api.yaml", "faults.HTTP_STATUS_500", "1 1"},
		{"no bodies", "500.csv", "api.yaml", traces, "- -"},
		{"no bodies, and none to look at", "200.csv", "api.yaml", traces, "- -"},
		{"no bodies but a 204's", "bodiless.har", "api.yaml", traces, "- -"},
		{"one body lost", "lost.har", "api.yaml", traces, "0 0"},
		{"undeclared methods", "methods.csv", "api.yaml", "faults.SECURITY_HIDDEN_ACCESSIBLE_ENDPOINT", "2 2"},
	} {
		for _, format := range []string{"json", "wfc"} {
			t.Run(c.name+" as "+format, func(t *testing.T) {
				judging := analyse.Options{Checks: []string{"F100,F309,F310"}}
				if c.spec != "" {
					judging.Spec = filepath.Join(dir, c.spec)
				}
				recording := filepath.Join(dir, c.recording)
				claimed := writeFiles(t, map[string]string{"report.json": reportOn(t, recording, format, judging)})
				judging.Settings = filepath.Join(dir, "settings.yaml")
				paths := []string{recording, filepath.Join(claimed, "report.json")}
				got := must(Compare(t.Context(), paths, Options{Judging: judging}))
				expect(t, got, map[string]string{c.metric: c.want})
				for _, o := range got.Overlaps {
					if o.ByAll != len(o.Faults) {
						t.Errorf("the two name different faults: %+v", o.Faults)
					}
				}
			})
		}
	}
}

// evoMaster is a WFC report on an API with the one operation GET /a.
func evoMaster(statuses, faults string) string {
	return `{"toolName":"EvoMaster","toolVersion":"6.2.0","schemaVersion":"0.8.0","faults":{"foundFaults":[` + faults + `]},
		"problemDetails":{"rest":{"endpointIds":["GET:/a"],"coveredHttpStatus":[` + statuses + `]}}}`
}

func TestAReportThatListsItsCallsCountsNoneAsZero(t *testing.T) {
	empty := evoMaster("", "")
	for _, c := range []struct{ name, report, want string }{
		{"no reply", evoMaster(`{"endpointId":"GET:/a","httpStatus":[null]}`, ""), "1 0"},
		{"no call", empty, "1 0"},
		{"no list", strings.Replace(empty, `,"coveredHttpStatus":[]`, "", 1), "1 -"},
		{"calls that are not listed", strings.Replace(empty, `"rest":{`, `"rest":{"outputHttpCalls":5,`, 1), "1 -"},
	} {
		t.Run(c.name, func(t *testing.T) {
			answered := evoMaster(`{"endpointId":"GET:/a","httpStatus":[200,500]}`, "")
			dir := writeFiles(t, map[string]string{"a.json": answered, "b.json": c.report})
			got := compare(t, Options{}, filepath.Join(dir, "*.json"))
			expect(t, got, map[string]string{operations2xx: c.want, operations500: c.want, comparison.Share2xx: c.want})
		})
	}
}

func TestOurReportOnARunThatReachedNothingCountsZero(t *testing.T) {
	for _, step := range []string{"0 /a 0", "0 /nowhere 200"} {
		for _, format := range []string{"json", "wfc"} {
			stored := usual(step).store(t, filepath.Join(t.TempDir(), "run"))
			dir := writeFiles(t, map[string]string{"report.json": reportOn(t, stored, format, quick(Options{}).Judging)})
			got := compare(t, Options{}, stored, filepath.Join(dir, "report.json"))
			expect(t, got, map[string]string{operations2xx: "0 0", operations500: "0 0", comparison.Share2xx: "0 0"})
		}
	}
}

func TestAReportHasTheClockOfItsRecording(t *testing.T) {
	fine := harOf("", "")
	dir := writeFiles(t, map[string]string{
		"api.yaml":   document,
		"fine.har":   fine,
		"coarse.har": strings.ReplaceAll(fine, ".123Z", "Z"),
		"access.log": `::1 - - [04/Jan/2027:10:00:00 +0100] "GET /v1/a HTTP/1.1" 200 5` + "\n",
	})
	judging := analyse.Options{Spec: filepath.Join(dir, "api.yaml"), Checks: []string{"F100,F113"}}
	for _, c := range []struct{ recording, format, want string }{
		{"fine.har", "json", "0 0"},
		{"fine.har", "wfc", "0 0"},
		{"coarse.har", "json", "- -"},
		{"coarse.har", "wfc", "- -"},
		{"access.log", "wfc", "- -"},
	} {
		t.Run(c.recording+" as "+c.format, func(t *testing.T) {
			recording := filepath.Join(dir, c.recording)
			claimed := writeFiles(t, map[string]string{"report.json": reportOn(t, recording, c.format, judging)})
			paths := []string{recording, filepath.Join(claimed, "report.json")}
			got := must(Compare(t.Context(), paths, Options{Judging: judging}))
			expect(t, got, map[string]string{"faults.HTTP_NONWORKING_DELETE": c.want})
		})
	}
}

func TestAnotherToolsUndeclaredMethodsAreChargedToThePath(t *testing.T) {
	// CATS names the path's first declared operation, and others name the method that they sent.
	const hidden = `{"operationId":"GET:/a","faultCategories":[{"code":310}]},
		{"operationId":"POST:/a","faultCategories":[{"code":310}]}`
	dir := writeFiles(t, map[string]string{"report.json": evoMaster("", hidden)})
	paths := []string{usual("0 PUT:/a 200").store(t, filepath.Join(dir, "run")), filepath.Join(dir, "report.json")}
	c := must(Compare(t.Context(), paths, Options{Judging: analyse.Options{Checks: []string{"F310"}}}))
	expect(t, c, map[string]string{faults: "1 1", operations500: "0 0"})
	if c.Overlaps[0].ByAll != 1 {
		t.Errorf("got %+v", c.Overlaps[0].Faults)
	}
}

func TestReportsAreHeldToTheDocument(t *testing.T) {
	const prober = `{"toolName":"New","toolVersion":"1","schemaVersion":"0.8.0","faults":{"foundFaults":[
			{"operationId":"GET:/v1/c","faultCategories":[{"code":100}]},
			{"operationId":"TRACE:/v1/a","faultCategories":[{"code":100}]}]},
		"problemDetails":{"rest":{"endpointIds":["GET:/v1/a","GET:/v1/c","TRACE:/v1/a","HEAD:/v1/a"],"coveredHttpStatus":[
			{"endpointId":"GET:/v1/a","httpStatus":[200]},{"endpointId":"HEAD:/v1/a","httpStatus":[200]},
			{"endpointId":"GET:/v1/c","httpStatus":[500]},{"endpointId":"TRACE:/v1/a","httpStatus":[500]}]}}}`
	dir := writeFiles(t, map[string]string{
		"s/shop/a/1/report.json": prober,
		"s/shop/b/1/report.json": evoMaster(`{"endpointId":"GET:/a","httpStatus":[200]}`, ""),
		"documents/shop.yaml":    document,
		"other.yaml":             strings.NewReplacer("/a:", "/x:", "/c:", "/y:").Replace(document),
	})
	unheld := map[string]string{operations2xx: "2 1", operations500: "2 0", faults: "2 0", comparison.Share2xx: "- -"}
	held := map[string]string{
		operations2xx: "1 1", operations500: "1 0", faults: "1 0", comparison.Share2xx: "0.3333 0.3333",
	}
	for spec, want := range map[string]map[string]string{
		"": unheld, filepath.Join(dir, "other.yaml"): unheld, filepath.Join(dir, "documents"): held,
	} {
		expect(t, compare(t, Options{Judging: analyse.Options{Spec: spec}}, filepath.Join(dir, "s")), want)
	}
}

func TestOneFaultUnderTwoNamesIsNoToolsAlone(t *testing.T) {
	plain := evoMaster("", `{"operationId":"GET:/a","faultCategories":[{"code":100}]}`)
	dir := writeFiles(t, map[string]string{
		"plain.json":    plain,
		"prefixed.json": strings.ReplaceAll(plain, ":/a", ":/v1/a"),
		"longer.json":   strings.Replace(plain, `["GET:/a"]`, `["GET:/a","TRACE:/a"]`, 1),
		"api.yaml":      document,
	})
	for _, c := range []struct {
		other, spec string
		isShared    bool
	}{
		{"prefixed.json", "", false},
		{"prefixed.json", filepath.Join(dir, "api.yaml"), true},
		{"longer.json", "", true},
	} {
		o := Options{Judging: analyse.Options{Spec: c.spec}}
		got := compare(t, o, filepath.Join(dir, "plain.json"), filepath.Join(dir, c.other))
		expect(t, got, map[string]string{faults: "1 1"})
		if !c.isShared {
			noted(t, got, "give a document that fits both with --spec")
		}
		if len(got.Overlaps) > 0 != c.isShared || c.isShared && got.Overlaps[0].ByAll != 1 {
			t.Errorf("%s with the document %q: %+v", c.other, c.spec, got.Overlaps)
		}
	}
}

func TestVersionsThatArePooledAreNamed(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"shop/evomaster/1/report.json": evoMaster("", ""),
		"shop/evomaster/2/report.json": strings.Replace(evoMaster("", ""), "6.2.0", "6.2.1", 1),
		"shop/other/1/report.json":     evoMaster("", ""),
	})
	noted(t, compare(t, Options{}, dir), "keeps them apart (evomaster (own claim) 6.2.0 and 6.2.1).")
	apart := compare(t, Options{By: []string{"tool", "version"}}, dir)
	if len(apart.Tools) != 3 || strings.Contains(fmt.Sprint(apart.Notes), "are pooled") {
		t.Error(apart.Tools, apart.Notes)
	}
}

func TestFoldingDoesNotDependOnWhatWasFound(t *testing.T) {
	judging := analyse.Options{Checks: []string{"F100,F200,F920"}}
	ours := func(step string) string {
		return reportOn(t, usual(step).store(t, filepath.Join(t.TempDir(), "run")), "json", judging)
	}
	const undeclared = `{"operationId":"GET:/a","faultCategories":[{"code":200,"context":"validation.response.status.unknown"}]}`
	for _, c := range []struct{ found, clean, offSchema, status string }{
		{ours("0 /a 418"), ours("0 /a 200"), "- -", "- -"},
		{evoMaster("", undeclared), evoMaster("", ""), "0 0", "1 0"},
	} {
		dir := writeFiles(t, map[string]string{"a.json": folded(t, c.found), "b.json": folded(t, c.clean)})
		got := must(Compare(t.Context(), []string{filepath.Join(dir, "*.json")}, Options{Judging: judging}))
		expect(t, got, map[string]string{
			"faults." + catalogue.OffSchema: c.offSchema, "faults." + catalogue.UndeclaredStatus: c.status,
		})
	}
}

func folded(t *testing.T, text string) string {
	t.Helper()
	o := migrate.Options{To: must(catalogue.Load("0.10.0")), Fold: true}
	translation := must(migrate.Translate(must(migrate.Parse([]byte(text), nil))[0], o))
	var out strings.Builder
	if err := migrate.WriteJSON(&out, []*migrate.Translation{translation}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestACurveStepsOnTheEvent(t *testing.T) {
	c := newCurves("", frame{requests: 100, seconds: 0.7})
	for step := range curveSteps + 1 {
		if x, at := c.x(comparison.OverRequests, step), c.x(comparison.OverTime, step); x != float64(step) || at != seconds(int64(step)*7000) {
			t.Errorf("step %d is at request %v and %v s", step, x, at)
		}
	}
}
