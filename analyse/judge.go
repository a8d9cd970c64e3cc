// Package analyse judges runs. It joins the other packages: it finds runs and recordings, has the
// facts worked out and the rules run, keeps both for next time, and turns the result into a report
// or opens it to SQL.
package analyse

import (
	"cmp"
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// Options say how runs are judged. The zero value gives the default checks under the default catalogue.
type Options struct {
	// Spec is a document's path or URL, to use in place of each run's own.
	Spec string
	// Overlays are the files of OpenAPI Overlays to apply to the document, in order.
	Overlays []string
	// AllowOutsideRefs lets the document's $ref reach the network, and files outside its folder.
	AllowOutsideRefs bool
	// BasePath overrides the document's and the run's.
	BasePath *string
	// Origins, if there are any, are the only ones whose traffic is judged.
	Origins []string
	// Catalogue is a version or a file.
	Catalogue string
	// Checks are sets, codes and ids. Rules are files and folders. Settings is a file.
	Checks     []string
	Rules      []string
	Settings   string
	Thresholds map[string]float64
	// IgnoreIntent judges every request from the wire alone, as a comparison of tools must.
	IgnoreIntent bool
	FailOn       report.FailOn
	// Coverage gives each report its coverage, as the HTML page shows it.
	Coverage bool
	// NoSQL says that no rule or query will be run, so DuckDB is not started while a recording is read.
	NoSQL bool
	// KeepSecrets leaves the credentials in a recording as they are, for an export that must have them.
	KeepSecrets bool
	// Memory is how many bytes DuckDB may hold; 0 is its default.
	Memory int64
	// Progress is told how far a long stage has come; total is 0 when it is not known. Note is
	// given sentences for the user. Either may be nil.
	Progress func(stage string, done, total int64)
	Note     func(sentence string)
}

// Judge judges any number of runs alike. It is safe for concurrent use.
type Judge struct {
	Options      Options
	Catalogue    *catalogue.Catalogue
	Selection    *rules.Selection
	Suppressions []queries.Suppression

	demands report.CoverageDemands
	overlay []overlay.Action
	spec    func() (*contract.Document, error)
	// documents holds the runs' own, by hash: the runs of a study share a few.
	documents sync.Map
}

// NewJudge reads the catalogue, rules and settings, so that a flaw in any is found before a run is read.
func NewJudge(ctx context.Context, o Options) (*Judge, error) {
	settings := &rules.Settings{}
	var err error
	if o.Settings != "" {
		if settings, err = rules.ReadSettings(o.Settings); err != nil {
			return nil, err
		}
	}
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	o.FailOn = cmp.Or(o.FailOn, report.FailOnError)
	j := &Judge{Options: o, demands: settings.CoverageDemands()}
	if j.overlay, err = overlay.Read(o.Overlays); err != nil {
		return nil, err
	}
	j.spec = sync.OnceValues(func() (*contract.Document, error) {
		document, err := contract.Load(ctx, o.Spec, contract.Options{AllowOutside: o.AllowOutsideRefs})
		if err != nil {
			return nil, err
		}
		return overlay.Apply(document, j.overlay, o.Note)
	})
	if j.Catalogue, err = catalogue.Load(cmp.Or(o.Catalogue, settings.Catalogue)); err != nil {
		return nil, err
	}
	all, err := rules.Load(slices.Concat(settings.Rules.Items, o.Rules))
	if err != nil {
		return nil, err
	}
	if j.Selection, j.Suppressions, err = settings.Apply(all, o.Checks, j.Catalogue); err != nil {
		return nil, err
	}
	j.Selection.UseIntent = !o.IgnoreIntent
	for _, name := range slices.Sorted(maps.Keys(o.Thresholds)) {
		if err := j.Selection.SetThreshold(name, o.Thresholds[name]); err != nil {
			return nil, err
		}
	}
	return j, nil
}

// kinds are the rows of the view catalogue: the rules' kinds, then those of the catalogue that have no rule.
func (j *Judge) kinds() (kinds []queries.Kind) {
	for _, r := range j.Selection.All {
		listed, _ := j.Catalogue.ByID(r.ID)
		kinds = append(kinds, queries.Kind{
			ID: r.ID, Code: r.Number(j.Catalogue), Name: listed.Name, Version: j.Catalogue.Version,
			Title: r.Title, Severity: string(r.Severity), Chosen: slices.Contains(j.Selection.Chosen, r),
		})
	}
	for _, k := range j.Catalogue.Kinds {
		if !slices.ContainsFunc(kinds, func(other queries.Kind) bool { return other.ID == k.ID }) {
			kinds = append(kinds, queries.Kind{ID: k.ID, Code: k.Code, Name: k.Name, Version: j.Catalogue.Version})
		}
	}
	return kinds
}

// LimitMemory shares a number of bytes between Go's heap, which it limits for the whole process,
// and DuckDB, whose share it returns and which works after the heap is handed back. The rest is for the program's code and what DuckDB does not count.
func LimitMemory(total int64) (forDuckDB int64) {
	debug.SetMemoryLimit(total / 4)
	return total * 11 / 20
}
