package report

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/report/escape"
)

var (
	//go:embed page/*.html
	pageFiles embed.FS
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// A run takes at most pageBytes of the page, whatever was recorded. The findings get what the other parts leave.
const (
	pageBytes       = 4_700_000
	problemsBytes   = 700_000
	operationsBytes = 1_300_000
	tallyBytes      = 700_000
	pageRemarks     = 50
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"line": escape.Terminal, "number": Number[int64], "counted": Counted[int64], "countedInt": Counted[int],
	}).ParseFS(pageFiles, "page/*.html"))
})

type page struct {
	Title  string
	Policy string
	Style  template.CSS
	Script template.JS
	Runs   []pageRun
}

type pageRun struct {
	*Report
	// Anchor keeps the ids of several runs on one page apart.
	Anchor                                    string
	Title, Scope, Commonest, ServerErrorsText string
	Failed                                    bool
	// ExplainCommand lacks only the exchange's number.
	ExplainCommand string

	Fresh, Known    []pageProblem
	ProblemsLeftOut int
	Kinds           []pageKind
	Classes         []string
	Attempts        []string
	Charts          []chart
	Slices          []sliceRow
	Table           operationsTable
	Tally           string
	Shown           []pageFinding

	GateRemarks, Unchecked, IdleRules, Remarks []Remark
}

type pageKind struct {
	Group
	Heading, Token string
	Cells          []string
}

func writeHTML(w *bufio.Writer, reports []*Report, _ Options) error {
	p := page{Title: Counted(len(reports), "run"), Style: template.CSS(pageCSS), Script: template.JS(pageJS)} //nolint:gosec // our own files
	// Should escaping ever fail, the browser still runs and fetches nothing but these two.
	p.Policy = fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
		policyHash(pageCSS), policyHash(pageJS))
	for i, r := range reports {
		links := pageLinks{anchor: fmt.Sprint("run", i+1), alone: len(reports) == 1}
		p.Runs = append(p.Runs, newPageRun(r, links))
	}
	if len(reports) == 1 {
		p.Title = p.Runs[0].Title
	}
	return pageTemplate().Execute(w, p)
}

func policyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func newPageRun(r *Report, links pageLinks) pageRun {
	p := pageRun{
		Report: r, Anchor: links.anchor, Title: r.title(), Scope: r.scope(), Failed: r.Verdict != NoErrorsFound,
		Commonest: r.commonestText(), ServerErrorsText: r.serverErrorsText(), Classes: r.Replies.ByClass.Classes(),
		ExplainCommand: "rejudge explain " + escape.Shell(r.Run.Path),
		GateRemarks:    r.gateRemarks(pageRemarks),
		Unchecked:      shorten(pageRemarks, r.notCheckedByOperation()),
		IdleRules:      shorten(2*pageRemarks, r.idleRules(Check.Heading)),
		Remarks:        shorten(pageRemarks, r.recordingRemarks()),
	}
	p.Attempts = r.Replies.ByClass.cells(p.Classes)
	p.Charts, p.Slices = newCharts(r.Timeline), sliceRows(r.Timeline, p.Classes)
	groups, accounts := r.Groups(), r.accounts()
	for _, g := range groups {
		p.Kinds = append(p.Kinds, pageKind{g, g.Kind().Heading(), token(g.Kind().Tag()), g.ByClass.cells(p.Classes)})
	}
	problems := pageProblems(r, accounts, links)
	p.Fresh = filter(problems, func(p pageProblem) bool { return !p.known() })
	p.Known = filter(problems, pageProblem.known)
	p.ProblemsLeftOut = len(accounts) - len(problems)
	p.Table = newOperationsTable(r, groups, links)
	p.Tally = tally(accounts, len(problems))
	p.Shown = pageFindings(r, accounts, links, len(problems), pageBytes-renderedSize("run", p))
	return p
}

// renderedSize is how many bytes a template makes of a value. An error shows when the page is written.
func renderedSize[T any](name string, value T) int {
	var rendered bytes.Buffer
	_ = pageTemplate().ExecuteTemplate(&rendered, name, value)
	return rendered.Len()
}

// pageLinks makes the ids and addresses of one run's part of the page.
type pageLinks struct {
	anchor string
	alone  bool
}

// id is a problem's or a finding's. On a page of one run it is the same whichever run that is.
func (l pageLinks) id(name string) string {
	if l.alone {
		return name
	}
	return l.anchor + "-" + name
}

// findings is the address of the findings that pass some filters, whose values are tokens.
func (l pageLinks) findings(filters url.Values) string {
	return "#" + l.anchor + "-findings?" + filters.Encode()
}

var notInToken = regexp.MustCompile(`[^\w.]+`)

// token stands for a name in an address. It is the name itself if that is short and plain.
func token(name string) string {
	const longest = 48
	plain := strings.Trim(notInToken.ReplaceAllString(name, "-"), "-")
	if plain == name && name != "" && len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s-%x", longest/2, plain, sum[:4])
}
