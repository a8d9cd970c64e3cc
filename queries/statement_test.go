package queries

import (
	"context"
	"strings"
	"testing"
)

func open(t *testing.T) *DB {
	t.Helper()
	db, err := Open(t.Context(), Access{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestOnlySemicolonsOutsideTextAreDropped(t *testing.T) {
	db := open(t)
	for _, text := range []string{
		`';'`, `$$;'$$`, `$a$;$$;'$a$`, `'é;'`, `E'a''b\';'`, `"a;"`, `/* /* */ it's; */ 1`, "-- it's;\n 1", `date'\'`,
	} {
		s, err := db.Check(t.Context(), "; SELECT "+text+", operation; /* ; */ ;")
		if want := "  SELECT " + text + ", operation  /* ; */"; err != nil || s.SQL != want || !s.Reads("operation") {
			t.Errorf("%q became %q, %v", want, s.SQL, err)
		}
	}
}

func TestAStatementGoesByItsParseAndNotItsWords(t *testing.T) {
	db := open(t)
	facts := []Column{{Name: "operation"}}
	for _, c := range []struct {
		sql             string
		facts, verdicts bool
	}{
		{"SELECT count(*) AS findings FROM exchanges", false, false},
		{"SELECT count(*) AS operation, 'findings' FROM exchanges runs -- findings", false, false},
		{"WITH findings AS (SELECT seq FROM exchanges) FROM findings", false, false},
		{"WITH RECURSIVE findings AS (SELECT 1 UNION FROM findings) FROM findings", false, false},
		{"SELECT e.operation.upper() FROM exchanges e", true, false},
		{"SELECT 1 FROM exchanges JOIN (VALUES ('a')) t(operation) USING (operation)", true, false},
		{"FROM attempts", true, false},
		{"WITH findings AS (FROM findings) FROM findings", true, true},
		{"FROM (WITH findings AS (SELECT 1) FROM findings), findings", true, true},
		{"WITH findings AS (SELECT 1) FROM temp.findings", true, true},
		{`FROM "FINDINGS"`, true, true},
		{`FROM "faults-by-status"`, true, true},
	} {
		s, err := db.Check(t.Context(), c.sql)
		if err != nil || s.ReadsFacts(facts) != c.facts || s.ReadsVerdicts() != c.verdicts {
			t.Errorf("%s: facts %t, verdicts %t, %v", c.sql, s.ReadsFacts(facts), s.ReadsVerdicts(), err)
		}
	}
}

func TestAPathThatIsNotUTF8IsNamed(t *testing.T) {
	if _, err := Open(t.Context(), Access{Files: []string{"/caf\xe9/1.parquet"}}); err == nil || !strings.Contains(err.Error(), `"/caf\xe9/1.parquet", since the path is not UTF-8`) {
		t.Error(err)
	}
}

// FuzzCheck holds that whatever Check lets through is still one SELECT once it stands in brackets.
func FuzzCheck(f *testing.F) {
	for _, sql := range []string{"SELECT ';' AS \"a;\"; -- b;", "FROM exchanges /* ; /* ; */ */;", "SELECT $a$;$a$, E'\\';'", "SELECT 1; SELECT 2"} {
		f.Add(sql)
	}
	db, err := Open(context.Background(), Access{})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = db.Close() })
	f.Fuzz(func(t *testing.T, sql string) {
		s, err := db.Check(t.Context(), sql)
		if err != nil {
			return
		}
		count, err := Values[int](t.Context(), db, "SELECT coalesce(json_array_length(json_serialize_sql("+Literal("FROM ("+s.SQL+"\n)")+"), '$.statements'), 0)")
		if err != nil || count[0] > 1 {
			t.Fatalf("%q became %v statements: %v", sql, count, err)
		}
	})
}

func TestOnlyAStarOverTheExchangesReadsEveryColumn(t *testing.T) {
	db := open(t)
	for sql, want := range map[string]bool{
		"SELECT status FROM exchanges GROUP BY ALL ORDER BY ALL DESC":                false,
		"WITH s AS (SELECT status FROM exchanges) FROM s JOIN findings ON true":      false,
		"WITH n AS (SELECT count(*) AS n FROM exchanges) SELECT n FROM n":            false,
		"SELECT to_json(E) FROM exchanges e":                                         true,
		"SELECT e.to_json() FROM exchanges e":                                        true,
		"SELECT list(seq ORDER BY ALL) FROM exchanges":                               true,
		"FROM exchanges ORDER BY ALL":                                                true,
		"SELECT status FROM exchanges ORDER BY COLUMNS('pa.*')":                      true,
		"SELECT e.* FROM findings JOIN (runs JOIN temp.EXCHANGES e ON true) ON true": true,
		"SELECT seq FROM (FROM exchanges)":                                           true,
		"SELECT (SELECT e.* LIMIT 1) FROM exchanges e":                               true,
		"FROM query_table('exch' || 'anges')":                                        true,
	} {
		if s, err := db.Check(t.Context(), sql); err != nil || s.Reads("path") != want {
			t.Errorf("%s: %t, %v", sql, s.Reads("path"), err)
		}
	}
	for _, name := range AllNamed() {
		if s, err := db.Check(t.Context(), name.SQL); err != nil || s.wide {
			t.Errorf("%s would have every fact derived: %v", name.Name, err)
		}
	}
}
