package study

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
)

func TestTheGroupsOfTheViewAreThoseThatAStudyCounts(t *testing.T) {
	dir := t.TempDir()
	varied := usual(
		"0 /a 503 Error:full(a)", "1 /a 200 fine", "2 /a 500 Error:full(b)", "3 /c 500 Error:full(b)", "4 /c 500 boom",
		"5 /a 502 boom", "6 /a 500", "7 /c 500 Error:lost", "8 /c 600 odd",
	).store(t, filepath.Join(dir, "a"))
	unheard := usual("0 /a 500 boom", "1 /a 500 ?").store(t, filepath.Join(dir, "b"))
	sound := usual("0 /a 200").store(t, filepath.Join(dir, "c"))
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{}))
	ask := func(sql, path string) string {
		var out strings.Builder
		query := analyse.Query{SQL: sql, Format: "csv"}
		if err := judge.Query(t.Context(), []analyse.Input{{Path: path}}, query, &out); err != nil {
			t.Fatal(err)
		}
		_, rows, _ := strings.Cut(out.String(), "\n")
		return strings.Join(strings.Fields(rows), " ")
	}

	ask("SELECT count(*) FROM messages", varied)
	if made := must(filepath.Glob(filepath.Join(varied, "derived", "error-buckets*"))); len(made) > 0 {
		t.Errorf("the buckets were made, though nothing asked for them: %s", made)
	}
	const groups = `SELECT seq, restgym_group, aratrl_group FROM "error-groups"`
	if got := ask(groups, varied); got != "1,1,1 3,3,1 4,3,1 5,5, 6,5, 7,7, 8,8,8 9,9," {
		t.Errorf("got %s", got)
	}
	const counts = `SELECT count(DISTINCT restgym_group), count(DISTINCT aratrl_group), count(DISTINCT message_group)
		FROM "error-groups"`
	values := compare(t, Options{}, varied, unheard).Runs[0].Values
	want := values[errorsRESTgym].String() + "," + values[errorsARATRL].String() + "," + values[errorsMessage].String()
	for path, want := range map[string]string{varied: want, unheard: "0,0,0", sound: "0,0,0"} {
		if got := ask(counts, path); got != want {
			t.Errorf("%s: the view has %s groups, want %s", path, got, want)
		}
	}
}
