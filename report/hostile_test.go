package report_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

const hostile = "</pre></script><script>window.broken=1</script><img src=x onerror=\"window.broken=1\">'\x1b[2J\x1b]0;t\a\x00\x08\xff\u009b\u202e\ufffe]]>&amp;" +
	" | [link](x) ![i](x) ``` `a` @name\n\n# heading\n```\n::error::x\r{0}"

// hostileRows has hostile in every field that a recording, a document or a rule's author can fill.
func hostileRows() report.Rows {
	const h = hostile
	x := exchange(1, h, "/"+h, 500, h)
	x.Origin, x.StatusText, x.Reason, x.Protocol, x.SourceID, x.Mutation, x.Outcome = "http://"+h, h, h, h, h, h, run.Malformed
	x.Request.Body, x.Request.Headers = []byte(h), run.AppendHeader(nil, "X-"+h, h)
	x.Reply.Headers = run.AppendHeader(nil, "Content-Type", h)
	rows := report.Rows{
		API: report.API{Title: h, BaseURL: h}, RunPath: h, HasDocument: true, Version: h, Notes: []string{h},
		Manifest:           run.Manifest{Labels: map[string]string{h: h}, Source: run.Source{Format: h, Gaps: []string{h}}},
		Rules:              []report.Rule{{ID: h, Severity: report.Error, Title: h, Advice: h, What: h}, {ID: "B" + h, State: report.CouldNotRun, Why: h}},
		Operations:         []report.Operation{{Name: h, Method: h, Path: h, Summary: h, File: h}},
		DocumentIssues:     []report.DocumentIssue{{Location: h, Message: h, Operation: h}},
		Attempts:           []report.AttemptRow{{Operation: h, Status: 500, Count: 1}, {Status: 404, Count: 1}},
		Faults:             []report.FaultRow{{ID: h, Operation: h, Class: "5xx", Count: 1, FirstSeq: 1}},
		NotChecked:         []report.NotCheckedRow{{ID: h, Operation: h, Reason: h, Why: h, Count: 1}},
		Suppressed:         []report.SuppressedRow{{ID: h, Operation: h, Reason: h, Count: 1}},
		Samples:            []report.Sample{{ID: h, Operation: h, Exchange: x, Summary: h, Details: []string{h}}},
		UnmatchedCommonest: []report.RequestCount{{Method: h, Path: h, Count: 1}},
		SetAside:           []report.SetAside{{Origin: h, Requests: 1}},
		Provenance:         report.Provenance{Run: h, Settings: map[string]string{h: h}},
		UnusedSuppressions: []string{h},
		UnmatchedEndpoints: []report.EndpointRow{{Endpoint: h, Status: 404, Count: 1}},
	}
	rows = withProblems(rows)
	rows.Problems[0].Cause, rows.Problems[0].Triggers = h, []report.Trigger{{Operation: h, Text: h}}
	rows.Samples[0].Message = h
	return rows
}

func hostileReport() *report.Report {
	r := build(hostileRows(), "")
	r.Compare(report.Earlier{Source: hostile, Faults: []report.EarlierFaults{
		{Operation: report.Operation{Name: "old" + hostile}, ID: "C" + hostile, Title: hostile, Count: 1},
	}}, must(catalogue.Load("")))
	r.Fail(report.Failure{ID: hostile, Title: hostile, Text: hostile, Operation: hostile})
	return r
}

// everyOutput writes r in every format, and explains the first sample of rows.
func everyOutput(t *testing.T, r *report.Report, rows report.Rows) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for _, format := range report.Formats() {
		outputs[format] = written(t, format, r)
	}
	s := rows.Samples[0]
	e := report.Explain(report.Examined{
		RunPath: rows.RunPath, Exchange: s.Exchange, Operation: s.Operation, Schemes: rows.Schemes, Rules: rows.Rules,
		Facts:       []report.Fact{{Name: "violation", Value: s.Details[0]}},
		Conclusions: []report.Conclusion{{Kind: report.Kind{Ref: report.Ref{ID: s.ID}}, Result: report.Faulty, Why: s.Summary, Details: s.Details}},
	}, must(catalogue.Load("")))
	var encoded strings.Builder
	if err := report.EncodeJSON(&encoded, e); err != nil {
		t.Fatal(err)
	}
	outputs["explain"], outputs["explain as JSON"] = e.String(), encoded.String()
	outputs["explain a problem"] = must(r.ExplainProblem(r.Problems[0].Problem)).String()
	return outputs
}

func TestHostileTextStaysText(t *testing.T) {
	r := hostileReport()
	outputs := everyOutput(t, r, hostileRows())
	for name, text := range outputs {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x07\x08\x1b\r\u009b\u202e\ufffe") {
			t.Errorf("%s has a control or is not UTF-8", name)
		}
		if !strings.Contains(text, "window.broken") {
			t.Errorf("%s dropped the text", name)
		}
	}
	for _, name := range []string{"json", "sarif", "wfc", "explain as JSON"} {
		if !json.Valid([]byte(outputs[name])) {
			t.Errorf("%s is not JSON", name)
		}
	}
	if got := readJUnit(t, r); got.Tests != 2 || !strings.Contains(got.Cases[0].Failure, "<script>") {
		t.Errorf("%+v", got)
	}
	if page := outputs["html"]; strings.Count(page, "<script") != 1 || strings.Contains(page, "<img") {
		t.Error("the page has a tag from the recording")
	}
	if strings.Contains(outputs["text"], "\n# heading") || strings.Contains(outputs["explain"], "\n# heading") {
		t.Error("recorded text starts a line of its own")
	}
	prose := regexp.MustCompile("(?m)^`{3,}sh\n.*\n`{3,}$|</?(details|summary)>|<!---->|\\\\.").ReplaceAllString(outputs["markdown"], "")
	if at := regexp.MustCompile("(?m)[<>`\\[]|^# heading").FindStringIndex(prose); at != nil {
		t.Errorf("Markdown has live markup at %v in:\n%s", at, prose)
	}
}

func TestPlantedSecretsAreInNoOutput(t *testing.T) {
	x := exchange(1, "POST", "/login?api_key=canary1&shop=canary2", 500,
		`{"next":"/p?access_token=canary3","user":{"password":"canary4"},"link":"https://bob:canary5@example.test/","key":"canary6x9f8e7d6c5b4a39281706"}`)
	x.Origin = "http://ann:canary7@localhost:8080"
	x.Request.Headers = run.Headers("Authorization: Bearer canary8\r\nCookie: session=canary9\r\nX-Shop-Pass: canary10\r\nReferer: http://localhost/?token=canary11\r\n")
	x.Request.Body = []byte(`{"name":"visible","client_secret":"canary12"}`)
	x.Reply.Headers = run.AppendHeader(run.AppendHeader(x.Reply.Headers, "Set-Cookie", "session=canary13; Path=/"), "Location", "/next?token=canary14")
	rows := shop()
	rows.Schemes = []mask.Scheme{{Name: "a", In: "query", Key: "shop"}, {Name: "b", In: "header", Key: "X-Shop-Pass"}}
	rows.Samples[0].Exchange, rows.Samples[0].Summary = x, `It sent "canary12" and got "canary4".`
	rows.Samples[0].Details = []string{`/user/password: expected an integer, found "canary4"`}
	rows.Samples[0].Message, rows.Samples[0].Evidence = `No user has "canary4".`, []int64{2}
	rows.Samples[0].Steps = []*run.Exchange{x, x}
	rows.API.BaseURL, rows.Notes = "http://ann:canary15@localhost", []string{"See http://localhost/?token=canary16"}
	rows.Manifest.Labels = map[string]string{"password": "canary17"}
	rows.SetAside = []report.SetAside{{Origin: "http://ann:canary18@example.test"}}
	r := build(rows, "")
	for name, text := range everyOutput(t, r, rows) {
		if leaked := regexp.MustCompile(`canary\d+`).FindAllString(text, -1); leaked != nil {
			t.Errorf("%s has %v", name, leaked)
		}
	}
	if !strings.Contains(written(t, "json", r), "visible") || !strings.Contains(x.Target, "canary1") {
		t.Error("too much was masked, or the caller's exchange was changed")
	}
}

func TestDetailsQuoteOnlyWhatTheMaskLeft(t *testing.T) {
	const hidden = "a value that is not shown"
	rows := shop()
	rows.Samples[0].Exchange.Reply.Body = []byte(`{"age":"old","token":"canary-with-a-tail","password":"old","a":[{"password":4711}],"o":{"secret":"xy"},"pin":7392} x`)
	for found, want := range map[string]string{
		`/pin: expected a string, found 7392`:               hidden,
		`/age: expected 1, found "old"`:                     `"old"`,
		`/age: expected 1, found "ol…`:                      `"ol…`,
		`/age: expected at most 2 characters, found 3`:      "3",
		`/token: expected 1, found an object`:               "an object",
		`the body: expected 1, found "x" at byte 90`:        `"x" at byte 90`,
		`/token: expected 1, found "canary-wi…`:             hidden,
		`/password: expected 1, found "old"`:                hidden,
		`/a/0/password: expected 1, found 4711`:             hidden,
		`/o: expected 1, found {"secret":"xy"}`:             hidden,
		`the body: expected 1, found "ry-with…" at byte 25`: hidden,
	} {
		rows.Samples[0].Details = []string{found}
		findings := build(rows, "").Findings
		first := findings[slices.IndexFunc(findings, func(f report.Finding) bool { return f.Seq == 1 })]
		if _, got, _ := strings.Cut(first.Details[0], ", found "); got != want {
			t.Errorf("%s: got %s, want %s", found, got, want)
		}
	}
}
