package analyse_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/report"
)

// tally and counts are the shapes of an expected.json, with its zeros taken out.
type tally struct {
	Exchanges int64
	ByClass   map[string]int64
	Faults    map[string]int64
}

type counts struct {
	tally
	OperationsDeclared                             int
	OperationsAnswering500, OperationsAnswering5xx []string
	Unmatched                                      tally
	Operations                                     map[string]tally
}

// TestRealRecordings gives every real recording, in every format, no option but its document.
func TestRealRecordings(t *testing.T) {
	root := fixture.Shared(t, "runs")
	files := slices.Concat(must(filepath.Glob(filepath.Join(root, "*", "expected.json"))), must(filepath.Glob(filepath.Join(root, "*", "*", "expected.json"))))
	if len(files) == 0 {
		t.Fatal("no expected.json")
	}
	for _, file := range files {
		var expected struct {
			Document   string
			Counts     *counts
			Recordings map[string]struct{ Counts *counts }
		}
		if err := json.Unmarshal(must(os.ReadFile(file)), &expected); err != nil {
			t.Fatal(err)
		}
		dir := filepath.Dir(file)
		judge := must(analyse.NewJudge(t.Context(), analyse.Options{Spec: filepath.Join(dir, expected.Document), Checks: []string{"restest"}}))
		for name, recording := range expected.Recordings {
			if strings.Contains(name, "junit") {
				continue
			}
			want := recording.Counts
			if want == nil {
				want = expected.Counts
			}
			t.Run(must(filepath.Rel(root, filepath.Join(dir, name))), func(t *testing.T) {
				t.Parallel()
				reports, err := judge.Reports(t.Context(), []analyse.Input{{Path: filepath.Join(dir, name), Recording: true}})
				if err != nil {
					t.Fatal(err)
				}
				want.compare(t, reports[0])
			})
		}
	}
}

func (want *counts) compare(t *testing.T, r *report.Report) {
	t.Helper()
	faults := map[report.OperationName]map[string]int64{"*": {}}
	for _, row := range r.FaultsByOperation {
		if faults[row.Operation] == nil {
			faults[row.Operation] = map[string]int64{}
		}
		// An expected.json leaves out the two kinds that rest on what a tool says.
		if code := "F" + strconv.Itoa(int(row.Code)); code != "F312" && code != "F206" {
			faults[row.Operation][code] += row.Count
			faults["*"][code] += row.Count
		}
	}
	want.check(t, "the run", r.Replies.Total, r.Replies.ByClass, faults["*"])
	want.Unmatched.check(t, "unmatched", r.Unmatched.Requests, r.Unmatched.ByClass, faults[""])
	var answering500, answering5xx []string
	for _, o := range r.Operations {
		name := o.Method + " " + o.Path
		want.Operations[name].check(t, name, o.Requests, o.Replies.ByClass, faults[o.Name])
		if slices.Contains(o.Statuses, 500) {
			answering500 = append(answering500, name)
		}
		if o.Replies.ByClass["5xx"] > 0 {
			answering5xx = append(answering5xx, name)
		}
	}
	for _, pair := range [][2][]string{{answering500, want.OperationsAnswering500}, {answering5xx, want.OperationsAnswering5xx}} {
		if !slices.Equal(slices.Sorted(slices.Values(pair[0])), slices.Sorted(slices.Values(pair[1]))) {
			t.Errorf("operations with server errors: got %q, want %q", pair[0], pair[1])
		}
	}
	got := []int{len(r.Operations), *r.ServerErrors.OperationsAnswering500, *r.ServerErrors.OperationsAnsweringAny5xx}
	if wanted := []int{want.OperationsDeclared, len(want.OperationsAnswering500), len(want.OperationsAnswering5xx)}; !slices.Equal(got, wanted) {
		t.Errorf("operations declared, answering 500 and answering 5xx: got %v, want %v", got, wanted)
	}
}

func (want tally) check(t *testing.T, what string, exchanges int64, byClass, faults map[string]int64) {
	t.Helper()
	classes := map[string]int64{}
	for class, n := range byClass {
		if class >= "6xx" && class <= "9xx" {
			class = "other"
		}
		classes[class] += n
	}
	if got, want := (tally{exchanges, classes, faults}).withoutZeros(), want.withoutZeros(); !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (want tally) withoutZeros() tally {
	clean := func(m map[string]int64) map[string]int64 {
		kept := map[string]int64{}
		maps.Copy(kept, m)
		maps.DeleteFunc(kept, func(_ string, n int64) bool { return n == 0 })
		return kept
	}
	return tally{want.Exchanges, clean(want.ByClass), clean(want.Faults)}
}
