package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"sync"

	"github.com/rejudge/rejudge/report/escape"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// What the page lists outside the findings, which have a budget of their own.
const (
	pageOperations = 8
	pageGridRows   = 1500
	pageGridBytes  = 800_000
	pageRemarks    = 50
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"line": escape.Terminal, "number": Number[int64],
	}).Parse(pageHTML))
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
	Kinds                                     []pageKind
	Classes                                   []string
	Attempts                                  []string
	Chart                                     chart
	Grid                                      []gridRow
	GridLeftOut                               int
	Shown                                     []pageFinding
	BaselineRemarks, Remarks                  []Remark
}

type pageKind struct {
	Group
	Heading, Tag, Extent string
	Cells                []string
	Top                  []pageOperation
	More                 int
}

type pageOperation struct {
	OperationGroup
	Standing, Example string
	// Row is the operation's place in the grid, by which findings are filtered.
	Row int
}

// gridRow is one operation, with a cell for each kind.
type gridRow struct {
	Name            OperationName
	Route, Requests string
	Cells           []gridCell
}

type gridCell struct {
	Count    int64
	Severity Severity
}

func writeHTML(w *bufio.Writer, reports []*Report, _ Options) error {
	p := page{Title: Counted(len(reports), "run"), Style: template.CSS(pageCSS), Script: template.JS(pageJS)} //nolint:gosec // our own files
	// Should escaping ever fail, the browser still runs and fetches nothing but these two.
	p.Policy = fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
		policyHash(pageCSS), policyHash(pageJS))
	for i, r := range reports {
		p.Runs = append(p.Runs, newPageRun(r, fmt.Sprint("run", i+1)))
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

func newPageRun(r *Report, anchor string) pageRun {
	groups := r.Groups()
	p := pageRun{
		Report: r, Anchor: anchor, Title: r.title(), Scope: r.scope(), Failed: r.Verdict != NoErrorsFound,
		Commonest: r.commonestText(), ServerErrorsText: r.serverErrorsText(), Classes: r.Replies.ByClass.Classes(),
		Chart: newChart(r.Timeline), BaselineRemarks: r.baselineRemarks(pageRemarks), Remarks: r.remarks(pageRemarks),
	}
	p.Attempts = r.Replies.ByClass.cells(p.Classes)
	grid, rowOf := newGrid(r, groups)
	p.Grid = fitGrid(grid)
	p.GridLeftOut = len(grid) - len(p.Grid)
	for _, g := range groups {
		kind := pageKind{
			Group: g, Heading: g.Kind().Heading(), Tag: g.Kind().Tag(), Extent: g.extent(), Cells: g.ByClass.cells(p.Classes),
			More: max(len(g.Operations)-pageOperations, 0),
		}
		for _, o := range head(g.Operations, pageOperations) {
			top := pageOperation{OperationGroup: o, Standing: r.standing(o), Row: rowOf[o.Operation]}
			for _, f := range head(o.Findings, 1) {
				top.Example = escape.Cut(f.Summary, longestName)
			}
			kind.Top = append(kind.Top, top)
		}
		p.Kinds = append(p.Kinds, kind)
	}
	p.Shown = pageFindings(r, groups, rowOf)
	return p
}

// newGrid lists the operations with faults, in the order of groups, and then the rest.
func newGrid(r *Report, groups []Group) ([]gridRow, map[OperationName]int) {
	var grid []gridRow
	rowOf, operations := map[OperationName]int{}, r.operationsByName()
	operations[""] = Operation{Requests: r.Unmatched.Requests}
	row := func(name OperationName) gridRow {
		if _, listed := rowOf[name]; !listed {
			o := operations[name]
			added := gridRow{Name: name, Requests: Number(o.Requests), Cells: make([]gridCell, len(groups))}
			if route := o.Method + " " + o.Path; o.Method != "" && route != string(name) {
				added.Route = escape.Cut(route, longestName)
			}
			rowOf[name], grid = len(grid), append(grid, added)
		}
		return grid[rowOf[name]]
	}
	for column, g := range groups {
		for _, o := range g.Operations {
			row(o.Operation).Cells[column] = gridCell{o.Count, g.Severity}
		}
	}
	for _, state := range []string{Tested, NotReached} {
		for _, o := range r.Operations {
			if o.State == state {
				row(o.Name)
			}
		}
	}
	return grid, rowOf
}

func fitGrid(grid []gridRow) []gridRow {
	const rowMarkup, emptyCell, fullCell = 120, 4, 60
	size := 0
	for i, row := range head(grid, pageGridRows) {
		size += rowMarkup + 2*pageSize(row.Name.Shown()) + pageSize(row.Route) + emptyCell*len(row.Cells)
		size += fullCell * len(filter(row.Cells, func(c gridCell) bool { return c.Count > 0 }))
		if size > pageGridBytes {
			return grid[:i]
		}
	}
	return head(grid, pageGridRows)
}
