package analyse_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/run"
)

var labelledServers = []string{"jupyterhub", "kinto", "powerdns"}

// defaultFindings returns "SEQ\tCODE" for each finding of the default checks.
func defaultFindings(t *testing.T, dir string) []string {
	t.Helper()
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{}))
	judged := must(judge.Open(t.Context(), analyse.Input{Path: dir}))
	defer func() { _ = judged.Close() }()
	return must(analyse.Select(t.Context(), must(judged.SQL(t.Context())),
		"SELECT concat(seq, chr(9), coalesce('F' || code, id)) FROM findings",
		func(finding *string) []any { return []any{finding} }))
}

// TestLabelledRuns wants every finding that is labelled right, and none that is labelled false or unwanted.
func TestLabelledRuns(t *testing.T) {
	t.Parallel()
	for _, server := range labelledServers {
		folder := fixture.Shared(t, "runs", "labelled", server)
		labels := string(must(os.ReadFile(filepath.Join(folder, "labels.tsv"))))
		for _, name := range []string{"scripted", "schemathesis"} {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(filepath.Join(folder, name))); err != nil {
				t.Fatal(err)
			}
			unlabelled := map[string]bool{}
			for _, finding := range defaultFindings(t, dir) {
				unlabelled[finding] = true
			}
			for line := range strings.Lines(labels) {
				fields := strings.Split(line, "\t")
				if fields[0] != name {
					continue
				}
				// Each F117 that is labelled right is an F124 too, and one difference is one finding.
				finding, wanted := fields[1]+"\t"+fields[2], fields[3] == "right" && fields[2] != "F117"
				if unlabelled[finding] != wanted {
					t.Errorf("%s: found is %t for %s", server, unlabelled[finding], line)
				}
				delete(unlabelled, finding)
			}
			// The labels do not cover a write that was answered 500 and took effect, which happened once in each life.
			for finding := range unlabelled {
				if !strings.Contains(labels, name+"\t"+strings.Replace(finding, "F114", "F100", 1)+"\t") {
					t.Errorf("%s, %s: %s has no label", server, name, finding)
				}
			}
		}
	}
}

// site is a write and the reads of its item by one caller just before and after it. before may be nil.
type site struct{ before, write, after *run.Exchange }

// sitesIn goes by paths alone, so that it owes nothing to the rules. A POST's item is the first that is read below it.
func sitesIn(all []*run.Exchange) (sites []site) {
	for i, write := range all {
		if write.Method == "GET" || write.Method == "HEAD" || write.Method == "OPTIONS" {
			continue
		}
		isAbout := func(x *run.Exchange) bool {
			isMade := write.Status == 201 && path.Dir(x.Target) == write.Target &&
				bytes.Contains(write.Reply.Body, []byte(path.Base(x.Target)))
			isTurnedAway := x.Status == 401 || x.Status == 403
			return !isTurnedAway && (x.Target == write.Target || write.Method == "POST" && isMade)
		}
		next := slices.IndexFunc(all[i+1:], isAbout)
		if next < 0 || all[i+1+next].Method != "GET" {
			continue
		}
		s := site{write: write, after: all[i+1+next]}
		for _, x := range all[:i] {
			if x.Target == s.after.Target && x.Status < 300 {
				s.before = x
			}
		}
		if s.before != nil && (s.before.Method != "GET" || s.before.Caller != s.after.Caller) {
			s.before = nil
		}
		if !slices.ContainsFunc(all, s.racesWith) {
			sites = append(sites, s)
		}
	}
	return sites
}

// racesWith finds a write to the same item that was in flight too. No read can then be called wrong.
func (s site) racesWith(x *run.Exchange) bool {
	first := cmp.Or(s.before, s.write)
	return x != s.write && x.Target == s.write.Target && x.Method != "GET" && x.Status/100 == 2 &&
		x.SentAt.Before(s.after.SentAt.Add(s.after.Elapsed)) && x.SentAt.Add(x.Elapsed).After(first.SentAt)
}

// itemOf returns a whole body, and the item within it.
func itemOf(m run.Message) (whole, item map[string]any) {
	_ = json.Unmarshal(m.Body, &whole)
	if data, wrapped := whole["data"].(map[string]any); wrapped {
		return whole, data
	}
	return whole, whole
}

// showOther edits the read after a write, for the first scalar member that was sent and that choose has a value for.
func (s site) showOther(choose func(known, sent, shown any) any) bool {
	if s.before == nil || s.after.Status != 200 {
		return false
	}
	_, known := itemOf(s.before.Reply)
	_, sent := itemOf(s.write.Request)
	whole, shown := itemOf(s.after.Reply)
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		isScalar := slices.Contains([]string{"string", "float64", "bool"}, fmt.Sprintf("%T", sent[name]))
		if !isScalar || name == "id" || name == "name" || fmt.Sprintf("%T", known[name]) != fmt.Sprintf("%T", sent[name]) {
			continue
		}
		if value := choose(known[name], sent[name], shown[name]); value != nil {
			shown[name] = value
			s.after.Reply.Body = must(json.Marshal(whole))
			return true
		}
	}
	return false
}

// plantedFault edits the read after a write, and reports whether the site was fit for that.
type plantedFault struct {
	name  string
	codes []string
	plant func(site) bool
}

func plantedFaults() []plantedFault {
	return []plantedFault{
		{"lost update", []string{"F124"}, func(s site) bool {
			return s.write.Status/100 == 2 && s.showOther(func(known, sent, shown any) any {
				if known != sent && shown == sent {
					return known
				}
				return nil
			})
		}},
		{"refused write applied", []string{"F114"}, func(s site) bool {
			return s.write.Status/100 == 4 && s.write.Method != "POST" && s.showOther(func(known, sent, shown any) any {
				if known != sent && shown == known {
					return sent
				}
				return nil
			})
		}},
		{"created and then missing", []string{"F122", "F117"}, func(s site) bool {
			isItem := !bytes.HasPrefix(s.after.Reply.Body, []byte("[")) && s.after.Caller == s.write.Caller
			if s.write.Status != 201 || s.after.Status != 200 || !isItem {
				return false
			}
			s.after.Status, s.after.Reply.Body = 404, []byte("{}")
			return true
		}},
		{"not deleted", []string{"F113"}, func(s site) bool {
			if s.write.Method != "DELETE" || s.write.Status/100 != 2 || s.after.Status != 404 || s.before == nil {
				return false
			}
			s.after.Status, s.after.Reply = 200, s.before.Reply
			return true
		}},
	}
}

// TestFaultsPlantedInLabelledRuns wants nine in ten of each kind found.
// With -v it prints the figures of docs/precision.md.
func TestFaultsPlantedInLabelledRuns(t *testing.T) {
	t.Parallel()
	for _, fault := range plantedFaults() {
		var planted, found int
		for _, server := range labelledServers {
			dir, writes := plantIn(t, fixture.Shared(t, "runs", "labelled", server, "scripted"), fault)
			findings := defaultFindings(t, dir)
			for _, write := range writes {
				planted++
				isFound := func(code string) bool { return slices.Contains(findings, fmt.Sprintf("%d\t%s", write.Seq, code)) }
				if slices.ContainsFunc(fault.codes, isFound) {
					found++
				} else {
					t.Logf("%s, %s: missed on exchange %d, %s %s", fault.name, server, write.Seq, write.Method, write.Target)
				}
			}
		}
		t.Logf("%s: found %d of %d", fault.name, found, planted)
		if planted < 5 || found*10 < planted*9 {
			t.Errorf("%s: found %d of %d", fault.name, found, planted)
		}
	}
}

// plantIn copies a run with a fault at every third site that is fit for it, and returns the writes of those sites.
func plantIn(t *testing.T, from string, fault plantedFault) (dir string, writes []*run.Exchange) {
	t.Helper()
	original := must(run.Open(from))
	defer func() { _ = original.Close() }()
	var all []*run.Exchange
	for x, err := range original.All() {
		all = append(all, must(x, err).Clone())
	}
	var fit int
	for _, s := range sitesIn(all) {
		unedited := *s.after
		if !fault.plant(s) {
			continue
		}
		fit++
		if fit%3 == 0 {
			writes = append(writes, s.write)
		} else {
			*s.after = unedited
		}
	}
	dir = filepath.Join(t.TempDir(), "run")
	options := run.Options{Scratch: true, Document: must(original.Document()), BasePath: original.Manifest.BasePath}
	w := must(run.Create(dir, options))
	var err error
	for _, x := range all {
		err = cmp.Or(err, w.Add(x))
	}
	if err := cmp.Or(err, w.Close(original.Manifest.Source)); err != nil {
		t.Fatal(err)
	}
	return dir, writes
}
