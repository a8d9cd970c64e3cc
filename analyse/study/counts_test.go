package study

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/run"
)

// storeMixed stores a run whose first exchange outlasts all the others.
func storeMixed(t *testing.T, root, name string, start time.Time) string {
	t.Helper()
	dir := filepath.Join(root, name)
	files := map[string][]byte{"api.yaml": []byte(document)}
	w, err := run.Create(dir, run.Options{Document: &run.Document{Root: "api.yaml", Files: files}})
	if err != nil {
		t.Fatal(err)
	}
	for i, step := range []string{"/a 200", "/a 500", "/a 500", "/b/1 503", "/c 404", "/c 0", "/c 999", "/none 500"} {
		x := run.Exchange{Method: "GET", Outcome: run.Answered, Timed: true, Elapsed: time.Millisecond}
		x.SentAt = start.Add(time.Duration(i) * time.Second)
		_, _ = fmt.Sscan("/v1"+step, &x.Target, &x.Status)
		if i == 0 {
			x.Elapsed = 9500 * time.Millisecond
		}
		if x.Status == 0 {
			x.Outcome = run.Failed
		}
		if err := w.Add(&x); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(run.Source{Format: "capture", ClockStep: time.Microsecond}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestTheReportTheQueriesAndCompareGiveTheSameNumbers(t *testing.T) {
	root := t.TempDir()
	dir, other := storeMixed(t, root, "shop/x/1", began), storeMixed(t, root, "shop/y/1", began.Add(time.Hour))
	judge, err := analyse.NewJudge(t.Context(), quick(Options{}).Judging)
	if err != nil {
		t.Fatal(err)
	}
	inputs := []analyse.Input{{Path: dir}}
	reports, err := judge.Reports(t.Context(), inputs)
	if err != nil {
		t.Fatal(err)
	}
	r := reports[0]
	whole, cut := compare(t, Options{}, dir, other), compare(t, Options{Budget: Budget{Requests: 8}}, dir, other)
	for _, c := range []struct {
		metric, sql  string
		report, want any
	}{
		{requests, `SELECT sum(attempts) FROM attempts`, r.Totals.Requests, 8},
		{duration, `SELECT seconds FROM length`, time.Duration(r.Totals.Elapsed).Seconds(), 9.5},
		{operations500, `SELECT operations_answering_500 FROM "server-errors"`, *r.ServerErrors.OperationsAnswering500, 1},
		{
			operations5xx, `SELECT operations_answering_any_5xx FROM "server-errors"`,
			*r.ServerErrors.OperationsAnsweringAny5xx, 2,
		},
		{replies(2), `SELECT attempts FROM "replies-by-class" WHERE status_class = '2xx'`, r.Replies.ByClass["2xx"], 1},
		{replies(4), `SELECT attempts FROM "replies-by-class" WHERE status_class = '4xx'`, r.Replies.ByClass["4xx"], 1},
		{replies(5), `SELECT attempts FROM "replies-by-class" WHERE status_class = '5xx'`, r.Replies.ByClass["5xx"], 4},
	} {
		var out bytes.Buffer
		if err := judge.Query(t.Context(), inputs, analyse.Query{SQL: c.sql, Format: "csv"}, &out); err != nil {
			t.Fatal(err)
		}
		_, queried, _ := strings.Cut(strings.TrimSpace(out.String()), "\n")
		want := fmt.Sprint(c.want)
		if queried != want || fmt.Sprint(c.report) != want {
			t.Errorf("%s: the query gives %s and the report %v, want %s", c.metric, queried, c.report, want)
		}
		expect(t, whole, map[string]string{c.metric: want + " " + want})
		expect(t, cut, map[string]string{c.metric: want + " " + want})
	}
}
