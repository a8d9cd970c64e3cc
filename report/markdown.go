package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// What Markdown lists of each kind, to stay well inside the 1 MiB that a job summary may have.
const (
	markdownOperations = 20
	markdownExamples   = 3
)

func writeMarkdown(w *bufio.Writer, reports []*Report, _ Options) error {
	for _, r := range reports {
		fmt.Fprintf(w, "# %s\n\n**%s**\n\n%s.\n\n", escape.Markdown(r.title()), r.Headline(), escape.Markdown(r.scope()))
		groups := r.Groups()
		for _, g := range groups {
			markdownGroup(w, r, g)
		}
		markdownRemarks(w, r.baselineRemarks(markdownOperations))
		if r.Totals.Requests > 0 {
			markdownTables(w, r, groups)
		}
		markdownRemarks(w, r.remarks(markdownOperations))
	}
	return nil
}

func markdownGroup(w *bufio.Writer, r *Report, g Group) {
	fmt.Fprintf(w, "## %s: %s\n\n%s.", g.Severity, escape.Markdown(g.Kind().Heading()), g.extent())
	if g.Advice != "" {
		fmt.Fprint(w, " What to do: ", escape.Markdown(g.Advice))
	}
	fmt.Fprint(w, "\n\n| Operation | Faults | Status | For example |\n|---|--:|---|---|\n")
	for _, o := range head(g.Operations, markdownOperations) {
		name, status, summary := escape.Markdown(o.Operation.Shown()), "", ""
		if r.standing(o) == "new" {
			name += " **(new)**"
		}
		for _, f := range head(o.Findings, 1) {
			status, summary = f.statusText(), escape.Markdown(escape.Cut(f.Summary, longestName))
		}
		markdownRow(w, name, Number(o.Count), status, summary)
	}
	if more := len(g.Operations) - markdownOperations; more > 0 {
		markdownRow(w, "and "+Counted(more, "more operation"), "", "", "")
	}
	fmt.Fprintln(w)
	for _, o := range head(g.Operations, markdownExamples) {
		for _, f := range head(o.Findings, 1) {
			fmt.Fprintf(w, "<details><summary>Reproduce exchange %d</summary>\n\n", f.Seq)
			markdownList(w, append([]string{o.Operation.Shown()}, f.explanation(consoleDetails)...))
			fmt.Fprintf(w, "%s\n\n</details>\n\n", escape.MarkdownBlock("sh", r.shortCurl(f)))
		}
	}
}

func markdownTables(w *bufio.Writer, r *Report, groups []Group) {
	classes := r.Replies.ByClass.Classes()
	top := "| | " + strings.Join(classes, " | ") + " | total |\n|---|" + strings.Repeat("--:|", len(classes)+1) + "\n"
	row := func(label string, counts ByClass, total int64) {
		markdownRow(w, label, strings.Join(counts.cells(classes), " | "), Number(total))
	}
	fmt.Fprint(w, "## Attempts by class (counts requests)\n\n", top)
	row("requests", r.Replies.ByClass, r.Replies.Total)
	if len(r.Replies.Commonest) > 0 {
		fmt.Fprintf(w, "\nCommonest: %s.\n", r.commonestText())
	}
	if len(groups) > 0 {
		fmt.Fprint(w, "\n## Faults by status class (counts faults; one reply can have several)\n\n", top)
		for _, g := range groups {
			row(escape.Markdown(g.Kind().Heading()), g.ByClass, g.Count)
		}
	}
	fmt.Fprintf(w, "\n## Server errors (counts operations, whichever rules ran)\n\n%s.\n\n", r.serverErrorsText())
}

func markdownRow(w *bufio.Writer, cells ...string) {
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
}

func markdownRemarks(w *bufio.Writer, remarks []Remark) {
	for _, remark := range remarks {
		fmt.Fprintf(w, "## %s\n\n", escape.Markdown(remark.Heading))
		markdownList(w, remark.Lines)
	}
}

func markdownList(w *bufio.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintf(w, "- %s\n", escape.Markdown(strings.TrimSpace(line)))
	}
	fmt.Fprintln(w)
}
