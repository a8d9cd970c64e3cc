package analyse_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/queries"
)

const oddTraffic = "GET /pets/1 -> 200 by=1\n<< {\"name\":3}\nGET /pets/\xff\xfe/\xe2\x82 -> 500\n<< =1+1\nG\xc3T /pets -> none waited=reply\n"

// storeAt stores a transcript under a path that DuckDB could take for a glob or a partition.
func storeAt(t *testing.T, name, text string) analyse.Input {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "status=1", name)
	stored := parseTranscript(text).store(t, must(os.ReadFile("rules/builtin/cases.yaml")))
	if err := os.CopyFS(dir, os.DirFS(stored)); err != nil {
		t.Fatal(err)
	}
	return analyse.Input{Path: dir}
}

func ask(t *testing.T, sql string, inputs ...analyse.Input) (string, error) {
	t.Helper()
	var out bytes.Buffer
	err := must(analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"restest"}})).Query(t.Context(), inputs, analyse.Query{SQL: sql, Format: "csv"}, &out)
	_, rows, _ := strings.Cut(out.String(), "\n")
	return rows, err
}

func TestViewsAreAsDescribed(t *testing.T) {
	t.Parallel()
	for _, in := range []analyse.Input{storeAt(t, "it's [é]*", oddTraffic), storeAt(t, "empty", "")} {
		for _, view := range analyse.Schema() {
			want := ""
			for _, c := range view.Columns {
				if want += c.Name + " " + c.Type + "\n"; c.Doc == "" {
					t.Errorf("%s.%s has no description", view.Name, c.Name)
				}
			}
			got := must(ask(t, "SELECT column_name || ' ' || replace(column_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ') FROM (DESCRIBE "+view.Name+")", in))
			if got = strings.ReplaceAll(got, `"`, ""); got != want {
				t.Errorf("%s has the columns\n%swant\n%s", view.Name, got, want)
			}
		}
	}
}

// The view is read from the facts, the segments or both, whichever is least work.
func TestEachWayToTheExchangesAgrees(t *testing.T) {
	t.Parallel()
	runs := []analyse.Input{storeAt(t, "a", oddTraffic), storeAt(t, "b", "GET /pets -> 404\n")}
	const query = "SELECT run, seq, sent_at, elapsed_ms, method, origin, outcome, status, status_class, timed_out_waiting_for FROM exchanges WHERE %s ORDER BY run, seq"
	want := must(ask(t, fmt.Sprintf(query, "url <> ''"), runs...))
	if strings.Count(want, "\n") != 4 {
		t.Fatalf("got\n%s", want)
	}
	for _, condition := range []string{"path <> ''", "path || target <> ''", "path || target <> '' AND seq > 0", "to_json(exchanges) IS NOT NULL"} {
		if got := must(ask(t, fmt.Sprintf(query, condition), runs...)); got != want {
			t.Errorf("with %s got\n%swant\n%s", condition, got, want)
		}
	}
}

func TestManyRunsGetTheirOwnFacts(t *testing.T) {
	t.Parallel()
	var runs []analyse.Input
	for i := range 9 {
		runs = append(runs, storeAt(t, fmt.Sprint(i), strings.Repeat(fmt.Sprintf("GET /pets/%d -> 200\nGET /keys -> 404\n", i), i%4)))
	}
	const query = "SELECT run, seq, path, target, operation, caller FROM exchanges WHERE %s ORDER BY ALL"
	matching, all := must(ask(t, fmt.Sprintf(query, "path = target"), runs...)), must(ask(t, fmt.Sprintf(query, "seq > 0"), runs...))
	if matching != all || !strings.Contains(matching, "7,5,/pets/7,/pets/7,") {
		t.Errorf("with their own facts:\n%sall:\n%s", matching, all)
	}
}

func TestLargeBodiesAreQueriedInLittleMemory(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "run")
	w := must(run.Create(dir, run.Options{Scratch: true}))
	body := bytes.Repeat([]byte("a"), 1<<19)
	for i := range 300 {
		copy(body, fmt.Sprint(i))
		x := run.Exchange{Method: "GET", Target: "/a", Status: 500, Outcome: run.Answered, Reply: run.Message{Body: body, BodyState: run.Whole}}
		if err := w.Add(&x); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(run.Source{}); err != nil {
		t.Fatal(err)
	}
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"restest"}, Memory: 128 << 20}))
	for _, from := range []string{
		"exchanges WHERE status = 500",
		"findings JOIN exchanges USING (run, seq)",
		"findings LEFT JOIN exchanges e USING (seq) JOIN catalogue USING (id) WHERE e.method = 'GET'",
		"exchanges WHERE seq IN (SELECT seq FROM findings)",
	} {
		var out bytes.Buffer
		query := analyse.Query{SQL: "SELECT path, count(DISTINCT left(response_body, 30)) FROM " + from + " GROUP BY ALL"}
		query.Format = "csv"
		err := judge.Query(t.Context(), []analyse.Input{{Path: dir}}, query, &out)
		if err != nil || !strings.HasSuffix(out.String(), "/a,300\n") {
			t.Errorf("%s: %s, %v", from, &out, err)
		}
	}
}

func TestAQueryDerivesOnlyWhatItReads(t *testing.T) {
	t.Parallel()
	in := storeAt(t, "a", oddTraffic)
	if got := must(ask(t, "SELECT count(*) AS findings, max(status) AS operation FROM exchanges", in)); got != "3,500\n" {
		t.Errorf("got %s", got)
	}
	for _, entry := range must(os.ReadDir(filepath.Join(in.Path, "derived"))) {
		if strings.HasSuffix(entry.Name(), ".parquet") {
			t.Errorf("the query derived %s", entry.Name())
		}
	}
}

func TestAQueryReachesNothingElse(t *testing.T) {
	t.Parallel()
	in, outside := storeAt(t, "a", oddTraffic), filepath.Join(t.TempDir(), "other.csv")
	segment := must(filepath.Glob(filepath.Join(in.Path, "segments", "*")))[0]
	before := must(os.ReadFile(segment))
	if err := os.WriteFile(outside, []byte("a\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	overwrite := "COPY (SELECT 1) TO '" + segment + "'"
	for _, sql := range []string{
		overwrite, overwrite + "; SELECT 1", "SELECT 1; " + overwrite, "SELECT 1) TO '" + segment + "' --",
		"FROM '" + outside + "'", "FROM read_text('" + outside + "')", "FROM query_table('" + outside + "')", "FROM glob('/*')",
		"FROM enable_logging(storage = 'file', storage_path = '" + segment + "')", "FROM query('FROM enable_profiling()')",
		"SET enable_external_access = true", "ATTACH '" + segment + "'", "EXPLAIN ANALYZE " + overwrite, "",
	} {
		if rows, err := ask(t, sql, in); err == nil {
			t.Errorf("%s was answered: %s", sql, rows)
		}
	}
	if !bytes.Equal(before, must(os.ReadFile(segment))) {
		t.Error("the segment changed")
	}
}

func TestResultsStayText(t *testing.T) {
	t.Parallel()
	in := storeAt(t, "a", oddTraffic)
	for sql, want := range map[string]string{
		"SELECT response_body, -status FROM exchanges WHERE status = 500; -- the end": "'=1+1,-500\n",
		"SELECT NULL UNION ALL SELECT ''":                                             "\"\"\n\"\"\n",
		"SELECT 'a;b', $$;$$, E'\\';' AS \"x;\"":                                      "a;b,;,';\n",
		"SELECT header(E'A: 1\\r\\nB-c:  2 \\r\\nb-C: 3\\r\\n', 'b-c') AS v":          "2\n",
	} {
		if got, err := ask(t, sql, in); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", sql, got, err, want)
		}
	}
	if _, err := ask(t, "SELECT if(range < 500000, 'a', error('late')) FROM range(600000)", in); err == nil || !strings.Contains(err.Error(), "late") {
		t.Errorf("a query that failed half-way gave %v", err)
	}
}

func TestNamedQueriesAndTheScriptOfViews(t *testing.T) {
	t.Parallel()
	in := storeAt(t, "a", oddTraffic)
	plain := must(sql.Open("duckdb", ""))
	defer func() { _ = plain.Close() }()
	plain.SetMaxOpenConns(1)
	must(plain.Exec(must(must(analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"restest"}})).ViewsScript(t.Context(), []analyse.Input{in}))))
	want := map[string]string{
		"replies-by-class": "RUN,2xx,1\nRUN,5xx,1\nRUN,noReply,1\n",
		"server-errors":    "RUN,0,0\n",
		"faults-by-status": "RUN,100,HTTP_STATUS_500,error,5xx,1\nRUN,200,SCHEMA_INVALID_RESPONSE,warning,2xx,1\nRUN,312,SECURITY_CALL_TIMEOUT,error,noReply,1\n",
		"first-fault":      "RUN,200,SCHEMA_INVALID_RESPONSE,1,0.0,1\nRUN,100,HTTP_STATUS_500,2,0.1,2\nRUN,312,SECURITY_CALL_TIMEOUT,3,0.2,3\n",
	}
	for _, named := range queries.AllNamed() {
		got := strings.ReplaceAll(must(ask(t, named.SQL, in)), in.Path, "RUN")
		var rows int
		if err := plain.QueryRow("SELECT count(*) FROM (" + named.SQL + ")").Scan(&rows); err != nil || rows != strings.Count(got, "\n") {
			t.Errorf("%s: DuckDB by itself gives %d rows (%v), and query gives\n%s", named.Name, rows, err, got)
		}
		if expected, known := want[named.Name]; known && got != expected {
			t.Errorf("%s: got\n%swant\n%s", named.Name, got, expected)
		}
	}
}
