package queries

import (
	"context"
	"testing"
)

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
