package analyse_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/queries"
)

// A query that left a view out of its head would work whenever another had been first to make it, and one that read
// facts above its tier would get NULL.
func TestOwnSQLDeclaresWhatItReads(t *testing.T) {
	db := must(queries.Open(t.Context(), queries.Access{}))
	defer func() { _ = db.Close() }()
	views := []string{"findings", "suppressed", "not_checked"}
	for _, named := range queries.AllNamed() {
		views = append(views, named.Name)
	}
	for _, file := range must(filepath.Glob("rules/views/*.sql")) {
		views = append(views, strings.TrimSuffix(filepath.Base(file), ".sql"))
	}
	for folder, tier := range map[string]facts.Tier{
		"sql": facts.Core, "study": facts.Usual, "rules/views": facts.Usual, "rules/builtin": facts.Deep,
	} {
		for _, file := range must(filepath.Glob(folder + "/*.sql")) {
			sql := string(must(os.ReadFile(file)))
			if strings.Contains(sql, "-- undecidable:") {
				continue
			}
			statement := must(db.Check(t.Context(), sql))
			for _, view := range views {
				if statement.ReadsTable(view) && !slices.Contains(madeFor(sql), view) {
					t.Errorf("%s reads %s, and does not declare it", file, view)
				}
			}
			if read := facts.TierFor(statement.Reads); statement.ReadsTable("exchanges") && read > tier {
				t.Errorf("%s reads the %s facts, and gets the %s ones", file, read, tier)
			}
		}
	}
}

// madeFor lists the views that some SQL declares, and those that the named queries among them do.
func madeFor(sql string) (views []string) {
	for _, view := range queries.DeclaredViews(sql) {
		named, _ := queries.FindNamed(view)
		views = slices.Concat(views, []string{view}, madeFor(named))
	}
	return views
}
