package migrate

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// WriteSummary shows each report's counts before and after.
func WriteSummary(w io.Writer, translations []*Translation) error {
	out := bufio.NewWriter(w)
	for i, t := range translations {
		if i > 0 {
			fmt.Fprintln(out)
		}
		m, before := t.Migration, t.Before
		line := func(format string, args ...any) { fmt.Fprintln(out, escape.Terminal(fmt.Sprintf(format, args...))) }
		line("%s %s: catalogue %s (%s) to %s", before.Tool.Name, before.Tool.Version, m.From, m.How, m.To)
		line("One fault is %s.", before.Unit)
		line("")
		t.table(out)
		line("")
		line("The tool is known to have looked for %s; any other is unknown, not zero.", report.Counted(len(m.Measured), "kind"))
		for _, note := range m.Notes {
			line("%s", note)
		}
	}
	return out.Flush()
}

func (t *Translation) table(w io.Writer) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = escape.Terminal(cell)
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	m := t.Migration
	row(m.From, "faults", m.To, "faults", "kind")
	moves := slices.Concat(m.Moved, m.Unchanged)
	slices.SortStableFunc(moves, func(a, b Move) int { return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.From, b.From)) })
	shown := map[string]bool{}
	for _, move := range moves {
		id, after := cmp.Or(move.FoldedInto, move.ID), ""
		if !shown[id] {
			shown[id], after = true, report.Number(t.After.kind(id).Count)
		}
		row(codeText(move.From), report.Number(move.Count), codeText(move.To), after, move.ID+move.remark())
	}
	row("total", report.Number(t.Before.Total()), "total", report.Number(t.After.Total()), "all kinds")
	for _, kind := range m.NotMeasured {
		row("-", "-", codeText(report.Code(kind.Code)), "not measured", kind.ID)
	}
	_ = columns.Flush() // the buffer beneath keeps its error
}

func codeText(code report.Code) string {
	if code == 0 {
		return "notInCatalogue"
	}
	return report.Ref{Code: code}.Tag()
}

func (m Move) remark() string {
	switch {
	case m.FoldedInto != "":
		return " (folded)"
	case m.Promoted:
		return " (promoted from an experimental code)"
	case catalogue.IsToolCode(int(m.To)):
		return " (the tool's own code)"
	}
	return ""
}
