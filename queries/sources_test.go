package queries

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/table"
)

// runWith stores one exchange in a segment that has only the given columns.
func runWith(t *testing.T, name string, columns ...table.Column[run.Exchange]) Run {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), name+".parquet"))
	if err != nil {
		t.Fatal(err)
	}
	w, err := table.NewWriter(file, columns, table.Small)
	if err != nil {
		t.Fatal(err)
	}
	group := table.NewGroup(columns)
	group.Add(&run.Exchange{Seq: 1, SourceID: "a"})
	if err := errors.Join(w.Write(group), w.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return Run{Name: name, Stored: 1, Segments: []string{file.Name()}}
}

func TestAColumnThatARunLacksIsNull(t *testing.T) {
	seq := table.Int64("seq", func(x *run.Exchange) (int64, bool) { return x.Seq, true }, nil)
	added := table.Text("source_id", func(x *run.Exchange) *string { return &x.SourceID })
	older, newer := runWith(t, "older", seq), runWith(t, "newer", added, seq)
	db, err := Open(t.Context(), Access{Files: slices.Concat(older.Segments, newer.Segments)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	const each = "SELECT concat_ws(' ', run, seq, source_id, response_body) FROM exchanges"
	for _, c := range []struct {
		runs []Run
		sql  string
		want []string
	}{
		{[]Run{older}, each, []string{"older 1"}},
		{[]Run{older, newer}, each + " ORDER BY run", []string{"newer 1 a", "older 1"}},
		{[]Run{newer, older}, each + " WHERE source_id IS NULL", []string{"older 1"}},
		{[]Run{older, newer}, each + " WHERE source_id = 'a'", []string{"newer 1 a"}},
	} {
		s, err := db.Check(t.Context(), c.sql)
		if err == nil {
			err = db.Provide(t.Context(), &Views{Runs: c.runs}, s)
		}
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Values[string](t.Context(), db, s.SQL); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s over %d runs: got %q, %v", c.sql, len(c.runs), got, err)
		}
	}
}
