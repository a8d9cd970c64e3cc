package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/codecoverage"
	"github.com/rejudge/rejudge/capture/run"
)

const interactionSample = `{"id":"e1","sentAt":"2027-01-01T00:00:00Z","elapsed":"PT1M0.5S",
"testCase":{"operation":"addPet","intent":"refusalExpected","mutation":{"operator":"sendNull"},"sequence":{"step":2}},
"request":{"method":"POST","url":"http://h/pets","headers":[{"name":"X-Api-Key","value":"REDACTED-AUTH.key"}],"body":{"base64":"e30="}},
"outcome":{"kind":"answered","status":201,"headers":[],"body":{"text":"ab","wireLength":9}}}`

func makeDatabase(t *testing.T, path string, statements ...string) *sql.DB {
	t.Helper()
	write(t, path, "")
	db, err := sql.Open("sqlite3", path+"?_sync=0")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, e.Name()))
		files[e.Name()] = string(data)
	}
	return files
}

const restestTable = "CREATE TABLE interaction (sent_at_nanos INTEGER, document TEXT)"

func TestRESTestKilledWithItsRowsInTheLog(t *testing.T) {
	row := func(at int, outcome string) string {
		document := interactionSample
		if outcome != "" {
			document = document[:strings.Index(document, `"outcome"`)] + `"outcome":` + outcome + "}"
		}
		return fmt.Sprintf("INSERT INTO interaction VALUES (%d, '%s')", at, document)
	}
	live := t.TempDir()
	makeDatabase(t, filepath.Join(live, "run.sqlite"), "PRAGMA journal_mode = WAL", restestTable,
		row(2, `{"kind":"failed","reason":"x","timedOutWaitingFor":"reply"}`), row(1, ""), row(3, `{"kind":"failed","reason":"Read timed out"}`),
		row(4, `{"kind":"malformed","status":500,"reason":"x","headers":[]}`), row(5, `{"kind`))
	killed := filepath.Join(t.TempDir(), "out #1?")
	for name, data := range contents(t, live) {
		write(t, filepath.Join(killed, name), data)
	}
	write(t, filepath.Join(killed, "report.json"), `{"totals":{},"findings":["canary"],"settings":[{"key":"auth","value":"canary"},{"key":"checks.a","value":"false"}]}`)
	before := contents(t, killed)

	got := mustImport(t, killed)
	got.want(t, "POST /pets whole:{} > 201 answered cut:ab", "POST /pets whole:{} > 0 failed reply -", "POST /pets whole:{} > 0 failed -",
		"POST /pets whole:{} > 500 malformed brokeOff cut:", "Skipped 1, a document that is not JSON: row 5")
	x := got.exchanges[0]
	if x.Operation != "addPet" || x.Intent != run.RefusalExpected || x.Mutation != `{"operator":"sendNull"}` || x.Series != `{"step":2}` ||
		x.Elapsed != 60500*time.Millisecond || x.Reply.FullLength != 9 || x.Caller != "REDACTED-AUTH.key" {
		t.Errorf("%+v", x)
	}
	if report, _ := got.run.Attachment(ReportAttachment); !strings.Contains(string(report), "checks.a") || strings.Contains(string(report), "canary") {
		t.Errorf("the attached report is %s", report)
	}
	if !reflect.DeepEqual(contents(t, killed), before) {
		t.Error("the source was written to")
	}
	if _, err := tryImport(t, Options{}, file(t, before["run.sqlite"])); err == nil || !strings.Contains(err.Error(), "-wal") {
		t.Errorf("without its log: %v", err)
	}
}

// killedRESTest returns the store of a run that was killed after n commits, all still in its log.
func killedRESTest(t *testing.T, n int) string {
	live, killed := t.TempDir(), t.TempDir()
	statements := []string{"PRAGMA journal_mode = WAL", restestTable}
	for i := range n {
		statements = append(statements, fmt.Sprintf("INSERT INTO interaction VALUES (%d, '%s')", i, interactionSample))
	}
	makeDatabase(t, filepath.Join(live, "run.sqlite"), statements...)
	for name, data := range contents(t, live) {
		write(t, filepath.Join(killed, name), data)
	}
	return filepath.Join(killed, "run.sqlite")
}

func TestDamagedLog(t *testing.T) {
	path := killedRESTest(t, 40)
	log := contents(t, filepath.Dir(path))["run.sqlite-wal"]
	overwritten := func(at int) string { return log[:at] + "damage" + log[at+len("damage"):] }

	write(t, path+"-wal", overwritten(len(log)/2))
	if _, err := tryImport(t, Options{}, path); err == nil || !strings.Contains(err.Error(), "of its -wal file: the log is damaged") {
		t.Errorf("damaged in the middle: %v", err)
	}
	if got, err := tryImport(t, Options{Partial: true}, path); err != nil || got.Stored == 0 || got.Stored >= 40 || !got.run.Manifest.CutShort {
		t.Errorf("in part: %d, %v", got.Stored, err)
	}
	write(t, path+"-wal", strings.Repeat("\x00", len(log)))
	if _, err := tryImport(t, Options{}, path); err == nil {
		t.Error("a log of zero bytes was passed over")
	}
	write(t, path+"-wal", overwritten(len(log)-100))
	if got := mustImport(t, path); got.Stored != 39 {
		t.Errorf("with the last commit torn: %d", got.Stored)
	}
	write(t, path+"-wal", log[:len(log)-100])
	if got := mustImport(t, path); got.Stored != 39 || !strings.Contains(fmt.Sprint(got.Source.Gaps), "-wal") {
		t.Errorf("cut: %+v", got.Summary)
	}
}

// hook runs a function when it is read, and is empty.
type hook func()

func (h hook) Read([]byte) (int, error) { h(); return 0, io.EOF }

func TestTheCopyIsPrivateAndGoesAtOnce(t *testing.T) {
	path, dest, temporary := killedRESTest(t, 3), t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	copies := func() []string { found, _ := filepath.Glob(filepath.Join(temporary, "*")); return found }

	var whileReading []string
	summary, err := Import(t.Context(), []string{path}, filepath.Join(dest, "a"), Options{Progress: func(Progress) { whileReading = copies() }})
	if err != nil || summary.Stored != 3 || len(whileReading) > 0 {
		t.Errorf("%d, %v, with %v", summary.Stored, err, whileReading)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	var mode atomic.Uint32
	stdin := io.MultiReader(strings.NewReader("SQLite format 3\x00"+strings.Repeat("x", 4*headSize)), hook(func() {
		for _, dir := range copies() {
			if info, err := os.Stat(dir); err == nil {
				mode.Store(uint32(info.Mode().Perm()))
			}
		}
		interrupt()
	}))
	_, err = Import(ctx, []string{Stdin}, filepath.Join(dest, "b"), Options{Stdin: stdin})
	if !errors.Is(err, context.Canceled) || mode.Load() != 0o700 || len(copies()) > 0 {
		t.Errorf("interrupted while copying: %v, mode %o, leaving %v", err, mode.Load(), copies())
	}

	t.Setenv("TMPDIR", filepath.Join(temporary, "missing"))
	if _, err := Import(t.Context(), []string{path}, filepath.Join(dest, "c"), Options{}); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("with no temporary folder: %v", err)
	}
}

func TestSQLiteCompressedOrCut(t *testing.T) {
	dir := t.TempDir()
	_ = makeDatabase(t, filepath.Join(dir, "run.sqlite"), "PRAGMA journal_mode = WAL", restestTable,
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 900) INSERT INTO interaction SELECT i, '"+interactionSample+"' FROM n").Close()
	before := contents(t, dir)
	data := before["run.sqlite"]
	for _, path := range []string{dir, file(t, data), file(t, gzipped(data))} {
		if got := mustImport(t, path); got.Stored != 900 || !IsRecording(path) {
			t.Errorf("%s gave %d", path, got.Stored)
		}
	}
	if !reflect.DeepEqual(contents(t, dir), before) {
		t.Error("the source was written to")
	}
	for _, cut := range []int{len(data) / 2, len(data) - 100} {
		if _, err := tryImport(t, Options{}, file(t, data[:cut])); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("cut at %d: %v", cut, err)
		}
	}
	const page = 4096
	if _, err := tryImport(t, Options{}, file(t, data[:20*page]+strings.Repeat("x", page)+data[21*page:])); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("with a page overwritten: %v", err)
	}
}

func TestRESTgymFolder(t *testing.T) {
	root := t.TempDir()
	first, second := filepath.Join(root, "results", "pets", "a", "run-1"), filepath.Join(root, "results", "pets", "b", "run-2")
	const rows = `CREATE TABLE interactions (id INTEGER PRIMARY KEY, request_method, request_path, request_headers, request_content,
		request_timestamp, response_status_code, response_headers, response_content, response_timestamp);
		INSERT INTO interactions VALUES (1, 'PUT', '/a', 'Host: h' || char(13, 10), 'a' || char(0) || 'b', 100.5, 500, 'Content-Encoding: gzip', 'x', 101),
		(2, 'GET', '/b', '', '', 102, 204, '', '', 102)`
	makeDatabase(t, filepath.Join(first, "results.db"), rows)
	makeDatabase(t, filepath.Join(second, "results.db"), rows, "CREATE TABLE code_coverage (id, sample_time, branch_coverage, line_coverage, method_coverage)",
		"INSERT INTO code_coverage VALUES (1, '2027-01-01T00:00:05', 0.25, 0.5, 1)")
	write(t, filepath.Join(first, "started.txt"), "")
	write(t, filepath.Join(first, "code-coverage", "jacoco_2027-01-01T00.00.05.csv"), "GROUP,PACKAGE,CLASS,INSTRUCTION_MISSED,INSTRUCTION_COVERED,"+
		"BRANCH_MISSED,BRANCH_COVERED,LINE_MISSED,LINE_COVERED,COMPLEXITY_MISSED,COMPLEXITY_COVERED,METHOD_MISSED,METHOD_COVERED\n"+
		"g,p,A,0,0,3,0,1,1,9,9,0,1\ng,p,B,0,0,0,1,1,1,9,9,0,1\n")

	for _, path := range []string{first, second} {
		got := mustImport(t, path)
		got.want(t, "PUT /a whole:a\x00b > 500 answered decoded:x", "GET /b whole: > 204 answered whole:")
		samples, err := codecoverage.Of(got.run)
		if want := "[{2027-01-01 00:00:05 +0000 UTC 0.25 0.5 1}]"; err != nil || fmt.Sprint(samples) != want {
			t.Errorf("coverage %v, %v", samples, err)
		}
		if got.run.Manifest.CutShort != (path == first) || got.exchanges[0].Origin != "http://h" {
			t.Errorf("%+v", got.run.Manifest)
		}
	}
}

const restgymTable = `CREATE TABLE interactions (id INTEGER PRIMARY KEY, request_method, request_path, request_headers, request_content,
	request_timestamp, response_status_code, response_headers, response_content, response_timestamp)`

func TestWhatLiesBesideOnePartIsNotTheRuns(t *testing.T) {
	first, second := filepath.Join(t.TempDir(), "results.db"), filepath.Join(t.TempDir(), "results.db")
	for i, path := range []string{first, second} {
		makeDatabase(t, path, restgymTable,
			fmt.Sprintf("INSERT INTO interactions VALUES (1, 'GET', '/%d', '', '', 1, 200, '', '', 2)", i),
			"CREATE TABLE code_coverage (id, sample_time, branch_coverage, line_coverage, method_coverage)",
			"INSERT INTO code_coverage VALUES (1, '2027-01-01T00:00:05', 0.25, 0.5, 1)")
	}
	write(t, filepath.Join(filepath.Dir(first), "started.txt"), "")
	write(t, filepath.Join(filepath.Dir(first), "time-budget.txt"), "60")
	if m := mustImport(t, first, second).run.Manifest; !m.CutShort || len(m.Attachments) > 0 {
		t.Errorf("%+v", m)
	}
}

func TestRowsOfEverySize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	makeDatabase(t, path, restgymTable, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
		INSERT INTO interactions SELECT i, 'PUT', '/' || i, 'Authorization: Bearer t' || (i / 7), NULL, i, 200, '',
			substr(printf('%.*c', 700000, 'x'), 1, iif(i % 500 = 0, 700000, i % 3 * i % 400)), i FROM n`)
	got := mustImport(t, path).exchanges
	for i, x := range got {
		n := i + 1
		length := n % 3 * n % 400
		if n%500 == 0 {
			length = 700_000
		}
		if x.Target != fmt.Sprint("/", n) || x.Caller != fmt.Sprint(run.Mask, ".", n/7+1) || x.Request.BodyState != run.NotRecorded ||
			string(x.Reply.Body) != strings.Repeat("x", length) || x.Reply.BodyState != run.Whole {
			t.Fatalf("row %d: %.200s by %s", n, sketch(x), x.Caller)
		}
	}
	if len(got) != 3000 {
		t.Errorf("%d rows", len(got))
	}
}

func TestTextInAnyEncodingAndBytesAsTheyAre(t *testing.T) {
	for encoding, body := range map[string]string{"UTF-16le": "'é' || char(0) || 'b'", "UTF-8": "x'c3a90062'"} {
		path := filepath.Join(t.TempDir(), "results.db")
		makeDatabase(t, path, "PRAGMA encoding = '"+encoding+"'", restgymTable,
			"INSERT INTO interactions VALUES (1, 'PUT', '/é', '', "+body+", 1, 200, '', 17, 2)")
		mustImport(t, path).want(t, "PUT /é whole:é\x00b > 200 answered whole:17")
	}
}
