package analyse

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/importer"
)

// The report is an excerpt: it counts 182,898 requests and quotes ten, one F100 and one F206 among them.
func TestRealRESTestFindingsAreFoundAgain(t *testing.T) {
	excerpt := fixture.Shared(t, "reference", "restest-2.4-petclinic-counts.json")
	data, err := os.ReadFile(excerpt)
	if err != nil {
		t.Fatal(err)
	}
	var quoted struct {
		Findings []struct{ Interaction json.RawMessage }
	}
	if err := json.Unmarshal(data, &quoted); err != nil {
		t.Fatal(err)
	}
	out := t.TempDir()
	db, err := sql.Open("sqlite3", filepath.Join(out, "run.sqlite"))
	if err == nil {
		_, err = db.Exec("CREATE TABLE interaction (sent_at_nanos INTEGER, document TEXT)")
	}
	for i := 0; i < len(quoted.Findings) && err == nil; i++ {
		_, err = db.Exec("INSERT INTO interaction VALUES (?, ?)", i, string(quoted.Findings[i].Interaction))
	}
	if err != nil || db.Close() != nil || os.WriteFile(filepath.Join(out, "report.json"), data, 0o600) != nil {
		t.Fatal("the store could not be made: ", err)
	}

	dir := filepath.Join(t.TempDir(), "run")
	if err := Import(t.Context(), []string{out}, NewRun{Dir: dir}, importer.Options{}, func(importer.Summary) error { return nil }); err != nil {
		t.Fatal(err)
	}
	recount, err := RecountOf(t.Context(), dir, Options{})
	var text strings.Builder
	if err != nil || recount.Write(&text) != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`requests +182,898 +10  differs`, `\(F100\) +[\d,]+ +1  differs`, `\(F206\) +[\d,]+ +1  differs`, `\(F121\) +0 +0\n`, `\(F920\) +[\d,]+ +not measured`} {
		if !regexp.MustCompile(want).MatchString(text.String()) {
			t.Errorf("no %s in\n%s", want, &text)
		}
	}
}
