package report

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// What Markdown lists, to stay well inside the 1 MiB that a job summary may have.
const (
	markdownInFull = 25
	markdownRows   = 100
	markdownLines  = 20
)

func writeMarkdown(w *bufio.Writer, reports []*Report, _ Options) error {
	for _, r := range reports {
		fmt.Fprintf(w, "# %s\n\n**%s**\n\n%s.\n\n",
			escape.Markdown(r.title()), escape.Markdown(r.Headline()), escape.Markdown(r.scope()))
		for _, f := range head(r.Failures, markdownRows) {
			fmt.Fprintf(w, "## error: %s\n\n%s\n\n", escape.Markdown(f.Title), escape.Markdown(f.Text))
		}
		accounts := r.accounts()
		markdownProblems(w, r, filter(accounts, func(a account) bool { return !a.known() }))
		markdownRemarks(w, r.suppressionRemarks(markdownLines))
		if r.Baseline == nil {
			markdownCounts(w, r)
			continue
		}
		// Beside a baseline, only what is new is in view.
		if known := filter(accounts, account.known); len(known) > 0 {
			markdownFold(w, Counted(len(known), "known problem"), func() { markdownProblemTable(w, known) })
		}
		if gone := r.goneRemarks(markdownLines); len(gone) > 0 {
			markdownFold(w, "Fixed, or not exercised", func() { markdownRemarks(w, gone) })
		}
		markdownFold(w, "Counts, and what was not checked", func() { markdownCounts(w, r) })
	}
	return nil
}

// markdownFold hides what inside writes under a summary, which must hold no recorded text.
func markdownFold(w *bufio.Writer, summary string, inside func()) {
	fmt.Fprintf(w, "<details><summary>%s</summary>\n\n", summary)
	inside()
	fmt.Fprint(w, "</details>\n\n")
}

func markdownProblems(w *bufio.Writer, r *Report, accounts []account) {
	shown, rest := inFull(accounts, markdownInFull)
	advised := map[string]bool{}
	for _, a := range shown {
		fmt.Fprintf(w, "## %s: %s, %s\n\n", a.Level(), escape.Markdown(a.Heading()), escape.Markdown(a.Problem.Problem))
		markdownList(w, append(a.placeLines(consoleOperations), a.explanation(consoleDetails)...))
		fmt.Fprintf(w, "%s\n\n", escape.MarkdownBlock("sh", strings.Join(r.reproduction(a), "\n")))
		if a.Advice != "" && !advised[a.ID] {
			advised[a.ID] = true
			fmt.Fprintf(w, "What to do: %s\n\n", escape.Markdown(a.Advice))
		}
	}
	if len(rest) > 0 {
		fmt.Fprintf(w, "## %s\n\n", Counted(len(rest), "more problem"))
		markdownProblemTable(w, rest)
	}
}

// inFull picks at most so many problems, keeping their order. Each kind has one before any has a second.
func inFull(accounts []account, most int) (picked, rest []account) {
	turns, seen := make([]int, len(accounts)), map[string]int{}
	order := make([]int, len(accounts))
	for i, a := range accounts {
		turns[i], order[i] = seen[a.ID], i
		seen[a.ID]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turns[a], turns[b]) })
	for i, a := range accounts {
		if slices.Contains(head(order, most), i) {
			picked = append(picked, a)
		} else {
			rest = append(rest, a)
		}
	}
	return picked, rest
}

func markdownProblemTable(w *bufio.Writer, accounts []account) {
	fmt.Fprint(w, "| Problem | Kind | Where | Cause | Findings |\n|---|---|---|---|--:|\n")
	for _, a := range head(accounts, markdownRows) {
		kind := string(a.Severity) + ": " + a.Heading()
		cells := []string{a.Problem.Problem, kind, a.Where(), a.Gist(), Number(a.Count)}
		markdownRow(w, each(cells, escape.Markdown)...)
	}
	if more := len(accounts) - markdownRows; more > 0 {
		markdownRow(w, "and "+Number(more)+" more", "", "", "", "")
	}
	fmt.Fprintln(w)
}

func markdownCounts(w *bufio.Writer, r *Report) {
	if r.Totals.Requests > 0 {
		markdownTables(w, r, r.Groups())
	}
	markdownRemarks(w, r.remarks(markdownLines))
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
