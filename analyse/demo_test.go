package analyse_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/cmd/demo-api/demo"
)

// charge is the findings of one kind on one operation.
type charge struct {
	code               int
	operation, summary string
}

// charges judges a run or a recording with every rule of the newest catalogue.
func charges(t *testing.T, in analyse.Input, spec string) []charge {
	t.Helper()
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Spec: spec, Catalogue: "0.10.0", Checks: []string{"all"}}))
	judged := must(judge.Open(t.Context(), in))
	defer func() { _ = judged.Close() }()
	return must(analyse.Select(t.Context(), must(judged.SQL(t.Context())),
		"SELECT code, coalesce(operation, ''), min(summary || ' ' || coalesce(evidence, [seq])::VARCHAR) FROM findings GROUP BY ALL ORDER BY ALL",
		func(c *charge) []any { return []any{&c.code, &c.operation, &c.summary} }))
}

// captureDemo has concurrent clients test the demo API through the proxy.
func captureDemo(t *testing.T, traffic demo.Traffic, switches ...string) analyse.Input {
	t.Helper()
	document := must(demo.Document(must(os.ReadFile(fixture.Path(t, "testdata", "demo", "openapi.yaml"))), switches...))
	r := demo.Recording{Switches: switches, Traffic: traffic}
	r.Options.Run = run.Options{Scratch: true, Document: &run.Document{Root: "openapi.yaml", Files: map[string][]byte{"openapi.yaml": document}}}
	dir := filepath.Join(t.TempDir(), "run")
	if err := r.Store(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	return analyse.Input{Path: dir}
}

// checkCharges wants each kind of each switch on that switch's operation, and nothing else.
func checkCharges(t *testing.T, found []charge, switches ...demo.Switch) {
	t.Helper()
	explains := func(s demo.Switch, c charge) bool {
		return slices.Contains(s.Kinds, c.code) && (s.Operation == c.operation || s.Operation == demo.EveryProtected && c.operation != "")
	}
	for _, c := range found {
		if !slices.ContainsFunc(switches, func(s demo.Switch) bool { return explains(s, c) }) {
			t.Errorf("false F%d on %q: %s", c.code, c.operation, c.summary)
		}
	}
	for _, s := range switches {
		for _, code := range s.Kinds {
			if !slices.ContainsFunc(found, func(c charge) bool { return c.code == code && explains(s, c) }) {
				t.Errorf("%s gave no F%d on %q", s.Name, code, s.Operation)
			}
		}
	}
}

var alone = flag.Bool("alone", false, "give each switch of the demo API a run of its own")

// switchGroups saves time by letting switches share a run if they are about different sorts of
// resource. Every finding is then still on the operation of only one of them.
func switchGroups() (groups [][]demo.Switch) {
	var sorts [][]string
	for _, s := range demo.Switches() {
		sort := regexp.MustCompile(`Tool|Loan|Shelf|Profile|Hours|Usage|\*`).FindString(s.Operation)
		i := slices.IndexFunc(sorts, func(taken []string) bool { return !slices.Contains(taken, sort) && taken[0] != demo.EveryProtected })
		if i < 0 || sort == demo.EveryProtected || *alone {
			i, groups, sorts = len(groups), append(groups, nil), append(sorts, nil)
		}
		groups[i], sorts[i] = append(groups[i], s), append(sorts[i], sort)
	}
	return groups
}

func TestDemoSwitches(t *testing.T) {
	t.Parallel()
	var shown sync.Map
	// The least that F300 and F312 take for a sleep and for a timeout.
	traffic := demo.Traffic{Requests: 300, Sleep: 3 * time.Second, Patience: 5500 * time.Millisecond}
	t.Run("each", func(t *testing.T) {
		for _, group := range switchGroups() {
			var names []string
			for _, s := range group {
				names = append(names, s.Name)
			}
			t.Run(strings.Join(names, "+"), func(t *testing.T) {
				t.Parallel()
				checkCharges(t, charges(t, captureDemo(t, traffic, names...), ""), group...)
				for _, s := range group {
					shown.Store(s.Kinds[0], !t.Failed())
				}
			})
		}
	})
	for version, lacking := range map[string][]int{"0.9.0": {302}, "0.10.0": {302, 313, 314, 317}} {
		var missed []int
		for _, kind := range must(catalogue.Load(version)).Kinds {
			if ok, _ := shown.Load(kind.Code); ok != true {
				missed = append(missed, kind.Code)
			}
		}
		if !slices.Equal(missed, lacking) {
			t.Errorf("the kinds of %s with no true finding are %v; want only the undecidable %v", version, missed, lacking)
		}
	}
}

func TestSoundDemoGivesNoFinding(t *testing.T) {
	t.Parallel()
	requests := 100_000
	if testing.Short() {
		requests = 5_000
	}
	in := captureDemo(t, demo.Traffic{Requests: requests, Clients: 8})
	stored := must(run.Open(in.Path))
	defer func() { _ = stored.Close() }()
	if stored.Len() < int64(requests) {
		t.Fatalf("only %d exchanges were recorded", stored.Len())
	}
	checkCharges(t, charges(t, in, ""))
}

func TestDemoRecording(t *testing.T) {
	t.Parallel()
	folder := fixture.Path(t, "testdata", "demo")
	on := slices.DeleteFunc(demo.Switches(), func(s demo.Switch) bool { return !slices.Contains(demo.Everyday(), s.Name) })
	checkCharges(t, charges(t, analyse.Input{Path: filepath.Join(folder, "traffic.har"), Recording: true}, filepath.Join(folder, "openapi.yaml")), on...)
}
