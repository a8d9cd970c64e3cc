package analyse_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/queries"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

const generatedMark = "<!-- The rest of this page is written by: go test ./analyse -run Page -update -->\n"

func checkPage(t *testing.T, name, generated string) {
	t.Helper()
	path := fixture.Path(t, "docs", name)
	written, was, _ := strings.Cut(string(must(os.ReadFile(path))), generatedMark)
	if *update {
		if err := os.WriteFile(path, []byte(written+generatedMark+generated), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if was != generated {
		t.Errorf("docs/%s is out of date; run go test ./analyse -run Page -update", name)
	}
}

func TestRulesPage(t *testing.T) {
	newest, page := must(catalogue.Load("0.10.0")), ""
	for _, r := range rules.Builtin() {
		page += fmt.Sprintf("\n### %s\n\n", r.Heading(newest))
		for _, entry := range r.Entries() {
			page += fmt.Sprintf("- **%s**: %s\n", entry.Name, strings.NewReplacer("*", `\*`, "<", `\<`).Replace(entry.Text))
		}
	}
	checkPage(t, "rules.md", page)
}

func TestSQLPage(t *testing.T) {
	page := "\n## Named queries\n\n| Name | Rows |\n|---|---|\n"
	for _, q := range queries.AllNamed() {
		page += fmt.Sprintf("| `%s` | %s |\n", q.Name, q.Doc)
	}
	for _, view := range analyse.Schema() {
		page += fmt.Sprintf("\n## The view `%s`\n\n%s\n\n| Column | Type | Meaning |\n|---|---|---|\n", view.Name, view.Doc)
		for _, c := range view.Columns {
			page += fmt.Sprintf("| `%s` | %s | %s |\n", c.Name, c.Type, c.Doc)
		}
	}
	checkPage(t, "sql.md", page)
}
