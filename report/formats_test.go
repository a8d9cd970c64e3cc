package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestAMillionWarningsDoNotHideOneError(t *testing.T) {
	r := build(shop(), "0.8.0")
	inOrder(t, written(t, "text", r),
		"5 problems (3 errors) in 1,000,010 findings.", "error  Internal server error (F100)", "PUT /nowhere: 4 findings",
		"GET /pets/{id} (getPet): 1 finding", "curl -i -X GET 'http://localhost:8080/pets/-1'", "Read the log.",
		"error  Other server error (HTTP_OTHER_STATUS_5XX)", "warning  Reply off schema (F200)", "/age: expected",
		"(F920)", "1,000,000 findings", "Attempts by class (counts requests)", "418 (1,000,000)", "Faults by status class (counts faults",
		"1 operation answered 500; 2 answered any 5xx", "5 replies, the shape (F200)", "switched off: SECURITY_CALL_TIMEOUT", "4 × PUT /nowhere", "5 problems")
	inOrder(t, written(t, "markdown", r), "**5 problems", "## error: Internal server error (F100)", "(getPet): 1 finding", "```sh\ncurl",
		"## warning", "| requests | 10 | 1,000,000 | 7 | 1 | 3 | 1,000,021 |", "| Reply off schema (F200) | 2 | - | 1 | - | - | 3 |")
	var coloured bytes.Buffer
	if err := report.Write(&coloured, "text", r, report.Options{Colour: true}); err != nil || !strings.Contains(coloured.String(), "\x1b[1;31merror") {
		t.Errorf("no colour: %v", err)
	}
}

type junit struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Cases    []struct {
		Name    string    `xml:"name,attr"`
		Failure string    `xml:"failure"`
		Skipped *struct{} `xml:"skipped"`
		Output  string    `xml:"system-out"`
	} `xml:"testsuite>testcase"`
}

func readJUnit(t *testing.T, reports ...*report.Report) (got junit) {
	t.Helper()
	if err := xml.Unmarshal([]byte(written(t, "junit", reports...)), &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func TestJUnitFailsWhatTheGateFails(t *testing.T) {
	got := readJUnit(t, build(shop(), "0.8.0"))
	if got.Tests != 4 || got.Failures != 3 || got.Cases[2].Skipped == nil {
		t.Errorf("%+v", got)
	}
	if c := got.Cases[1]; !strings.Contains(c.Failure, "F100") || strings.Contains(c.Failure, "F200") || !strings.Contains(c.Output, "F200") {
		t.Errorf("%+v", c)
	}
	rows := shop()
	rows.FailOn = report.FailOnWarning
	strict := build(rows, "")
	if c := readJUnit(t, strict).Cases[1]; !strings.Contains(c.Failure, "F200") {
		t.Errorf("%+v", c)
	}
	compare(strict, build(shop(), ""))
	if got := readJUnit(t, strict, build(report.Rows{}, "")); got.Failures != 0 || got.Errors != 1 || got.Tests != 5 {
		t.Errorf("known faults, and an empty run: %+v", got)
	}
}

func TestSARIFPointsAtTheOperation(t *testing.T) {
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level              string
				RuleIndex, OccurrenceCount int
				Locations                  []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
				PartialFingerprints map[string]string
				Properties          struct{ Problem string }
			}
		}
	}
	if err := json.Unmarshal([]byte(written(t, "sarif", build(shop(), "0.9.0"), build(shop(), "0.7.0"))), &log); err != nil {
		t.Fatal(err)
	}
	var got []string
	for i, result := range log.Runs[0].Results {
		got = append(got, fmt.Sprint(result.Level, " ", result.OccurrenceCount, result.Locations))
		if log.Runs[0].Tool.Driver.Rules[result.RuleIndex].ID != result.RuleID {
			t.Errorf("result %d points at another rule", i)
		}
		if fmt.Sprint(result.PartialFingerprints) != fmt.Sprint(log.Runs[1].Results[i].PartialFingerprints) {
			t.Errorf("result %d is another alert under another catalogue", i)
		}
		if hash := result.PartialFingerprints["primaryLocationLineHash"]; hash != result.Properties.Problem || hash == "" {
			t.Errorf("result %d has no fingerprint by which GitHub follows its problem", i)
		}
	}
	const file = " [{{{api/open%20api.yaml} "
	want := []string{"error 4" + file + "{1}}}]", "error 1" + file + "{21}}}]", "error 2" + file + "{7}}}]", "warning 3" + file + "{21}}}]", "warning 1000000" + file + "{7}}}]"}
	if log.Version != "2.1.0" || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q", got)
	}
}

func TestWFCHasAFaultForEachOperationAndKind(t *testing.T) {
	var got struct {
		Faults struct {
			TotalNumber int
			FoundFaults []struct {
				OperationID, TestCaseID string
				FaultCategories         []struct{ Code int }
			}
		}
		ProblemDetails struct {
			REST struct {
				EndpointIDs       []string
				CoveredHTTPStatus []struct{ HTTPStatus json.RawMessage }
			}
		}
		TestCases      []struct{ ID string }
		NotInCatalogue []struct{ ID string }
	}
	if err := json.Unmarshal([]byte(written(t, "wfc", build(shop(), "0.8.0"))), &got); err != nil {
		t.Fatal(err)
	}
	rest := got.ProblemDetails.REST
	summary := fmt.Sprint(got.Faults, got.TestCases, got.NotInCatalogue, rest.EndpointIDs, strings.Fields(string(rest.CoveredHTTPStatus[1].HTTPStatus)))
	want := "{5 [{(no operation) exchange-5 [{100}]} {GET:/pets/{id} exchange-4 [{100}]} {GET:/pets/{id} exchange-3 [{200}]} {GET:/pets exchange-1 [{920}]}]} " +
		"[{operation-1} {operation-2} {exchange-5} {exchange-4} {exchange-2} {exchange-3} {exchange-1}] [{HTTP_OTHER_STATUS_5XX}] [GET:/pets GET:/pets/{id} DELETE:/pets/{id} (no operation)] [[ 200, 500, null ]]"
	if summary != want {
		t.Errorf("got  %s\nwant %s", summary, want)
	}
}

func TestEveryReportTellsAProblem(t *testing.T) {
	rows := withProblems(shop())
	problem, sample := &rows.Problems[3], &rows.Samples[3]
	problem.Cause = "no row with id"
	problem.Triggers = []report.Trigger{{Operation: "getPet", Text: "when path.id is negative"}}
	sample.Message, sample.Evidence = "No row with id -1.", []int64{2, 4}
	sample.Exchange.Request.Headers = run.Headers("Host: 127.0.0.1:9090\r\n")
	sample.Steps = []*run.Exchange{exchange(2, "DELETE", "/pets/-1", 204, ""), sample.Exchange}
	r := build(rows, "")
	outputs := map[string]string{"explain": must(r.ExplainProblem(problem.Problem)).String()}
	for _, format := range []string{"text", "markdown", "junit", "sarif", "html"} {
		outputs[format] = written(t, format, r)
	}
	for name, text := range outputs {
		inOrder(t, text, "Cause: no row with id", "No row with id -1.", "when path.id is negative",
			"Exchanges 2, 4 (204, 500)", "-X DELETE", "-X GET")
		if !strings.Contains(text, problem.Problem) || strings.Contains(text, "-H &#39;Host") || strings.Contains(text, "-H 'Host") {
			t.Errorf("%s lacks the problem's hash, or sends the proxy's Host", name)
		}
	}
}

func TestMarkdownForOneNewBugFitsAScreen(t *testing.T) {
	rows := shop()
	rows.Faults = rows.Faults[:5]
	rows.Samples = rows.Samples[:4]
	now := build(shop(), "")
	compare(now, build(rows, ""))
	inView := regexp.MustCompile(`(?s)<details>.*?</details>`).ReplaceAllString(written(t, "markdown", now), "folded")
	inOrder(t, inView, "1 new problem (1 error)", "## new error", "PUT /nowhere", "curl", "folded")
	if lines := strings.Count(inView, "\n"); lines > 25 || strings.Contains(inView, "F200") {
		t.Errorf("%d lines:\n%s", lines, inView)
	}
}
