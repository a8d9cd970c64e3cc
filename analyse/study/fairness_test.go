package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/comparison"
)

// writeFiles makes a folder of files, and returns it.
func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestALogThatFoundNothingIsAZero(t *testing.T) {
	const head = `"status_code","path","method"` + "\n"
	dir := writeFiles(t, map[string]string{
		"logs/shop__a__1__minlog.csv": head + "418,/v1/a,GET\n", "logs/shop__b__1__minlog.csv": head + "200,/v1/a,GET\n",
		"api.yaml": document,
	})
	judging := analyse.Options{Spec: filepath.Join(dir, "api.yaml"), Checks: []string{"F200,F920"}}
	c, err := Compare(t.Context(), []string{filepath.Join(dir, "logs", "*")}, Options{Judging: judging})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, map[string]string{"faults": "1 0", "faults.SCHEMA_INVALID_RESPONSE": "- -"})
}

func TestAReportThatFoundNothingIsAZero(t *testing.T) {
	report := func(faults string) string {
		return `{"toolName":"New","toolVersion":"1","schemaVersion":"0.8.0","faults":{"foundFaults":[` + faults + `]}}`
	}
	const fault = `{"operationId":"GET:/a","faultCategories":[{"code":200}]}`
	dir := writeFiles(t, map[string]string{
		"shop/new/1/report.json": report(fault), "shop/new/2/report.json": report(""), "shop/new/3/report.json": report(" "),
	})
	c, err := Compare(t.Context(), []string{dir}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, map[string]string{"faults": "1 0 0", "faults.HTTP_STATUS_500": "0 0 0"})
}

func TestProblemsPathsAndSilence(t *testing.T) {
	dir := t.TempDir()
	a := usual("0 /a 500 boom", "1 /c 500 boom", "2 PUT:/a 200", "3 POST:/a 200", "4 /b/1 0").store(t, filepath.Join(dir, "a"))
	b := usual("0 /a 200", "1 /c 418").store(t, filepath.Join(dir, "b"))
	c, err := Compare(t.Context(), []string{a, b}, Options{Judging: analyse.Options{Checks: []string{"F100,F310,F920"}}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, map[string]string{
		"faults": "3 1", "faults.SECURITY_HIDDEN_ACCESSIBLE_ENDPOINT": "1 0",
		"problems": "3 1", "errorProblems": "1 0", "operationsNoReply": "1 0",
	})
}

func TestAPathCountsOnceWhetherOrNotTheMethodIsDeclared(t *testing.T) {
	dir := t.TempDir()
	a := usual("0 /a 405", "1 PUT:/a 405").store(t, filepath.Join(dir, "a"))
	b := usual("0 /a 405").store(t, filepath.Join(dir, "b"))
	c := must(Compare(t.Context(), []string{a, b}, Options{Judging: analyse.Options{Checks: []string{"F110"}}}))
	expect(t, c, map[string]string{faults: "1 1"})
}

func TestARunThatCouldNotShowAFaultDidNotMissIt(t *testing.T) {
	dir := t.TempDir()
	for name, step := range map[string]string{"1": "0 /a 204 text", "2": "1 /a 200 text", "3": "2 /a 200 ?"} {
		usual(step).store(t, filepath.Join(dir, "shop/a", name))
	}
	c := must(Compare(t.Context(), []string{dir}, Options{Judging: analyse.Options{Checks: []string{"F105"}}}))
	var text strings.Builder
	if err := c.Write(&text, comparison.Options{Format: "text"}); err != nil || !strings.Contains(text.String(), " 1/2") {
		t.Errorf("%v\n%s", err, &text)
	}
}

func TestAToolPaysForItsStartUp(t *testing.T) {
	dir := t.TempDir()
	slow, prompt := usual("4 /a 500", "5 /a 200"), usual("0 /a 500", "3 /a 200")
	slow.tool = run.ToolRun{StartedAt: began, Ending: run.ToolKilled, ExitCode: 139}
	prompt.tool = run.ToolRun{StartedAt: began, Ending: run.ToolExited, ExitCode: 1}
	paths := []string{slow.store(t, filepath.Join(dir, "a")), prompt.store(t, filepath.Join(dir, "b"))}
	expect(t, compare(t, Options{}, paths...), map[string]string{"seconds": "5 3", "faults": "1 1"})
	c := compare(t, Options{Budget: Budget{Time: 2 * time.Second}}, paths...)
	expect(t, c, map[string]string{"requests": "0 1", "faults": "0 1"})
	if !c.Runs[0].ToolCrashed || c.Runs[1].ToolCrashed || !strings.Contains(strings.Join(c.Notes, " "), "may have crashed") {
		t.Errorf("runs %+v, notes %q", c.Runs, c.Notes)
	}
}

func TestATableOfValuesIsAStudy(t *testing.T) {
	// By itself, four against four gives p = 0.029. Holm's correction for two such tests doubles that.
	table := "api,tool,lines\n"
	for _, api := range []string{"shop", "zoo"} {
		for i, lines := range strings.Fields("1 5 2 6 3 7 4 8") {
			table += api + "," + []string{"a", "b"}[i%2] + "," + lines + "\n"
		}
	}
	shop, _, _ := strings.Cut(table, "zoo")
	dir := writeFiles(t, map[string]string{"both.csv": table, "shop.csv": shop})
	for file, want := range map[string]string{"shop.csv": "b", "both.csv": ""} {
		c := compare(t, Options{Values: filepath.Join(dir, file)})
		if pair := c.Metric("lines").Pairs[0]; pair.Higher != want || pair.P > 0.03 {
			t.Errorf("%s: got %+v", file, pair)
		}
	}
}

func TestANumericColumnCanTellGroupsApart(t *testing.T) {
	dir := writeFiles(t, map[string]string{"t.csv": "api,tool,Minutes,lines\ns,base,10,1\ns,base,10,2\ns,base,60,5\n"})
	c := compare(t, Options{Values: filepath.Join(dir, "t.csv"), By: []string{"tool", "minutes"}})
	if got := strings.Join(c.Tools, "; "); got != "base, 10; base, 60" || len(c.Metrics) != 1 {
		t.Errorf("%s, with %d metrics", got, len(c.Metrics))
	}
}

func TestValuesJoinTheirRuns(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"fits.csv": "API;Tool;Repetition;cost\nshop;b;1;2,5\nshop;a;01;7\n", "stray.csv": "api,tool,repetition,cost\nshop,c,1,1\n",
	})
	for i, name := range []string{"a/1", "a/2", "b/1"} {
		usual(string(rune('0'+i))+" /a 200").store(t, filepath.Join(dir, "study", "shop", name))
	}
	study := filepath.Join(dir, "study")
	c := compare(t, Options{Values: filepath.Join(dir, "fits.csv"), Focus: []string{"cost"}}, study)
	expect(t, c, map[string]string{"cost": "7 - 2.5"})
	if c.Metric(errorsRESTgym) != nil {
		t.Error("RESTgym's buckets were made, though they are not shown")
	}
	_, err := Compare(t.Context(), []string{study}, quick(Options{Values: filepath.Join(dir, "stray.csv")}))
	if err == nil || !strings.Contains(err.Error(), "line 2 is about c on shop") {
		t.Errorf("got %v", err)
	}
}
