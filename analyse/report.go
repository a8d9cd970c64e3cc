package analyse

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/report"
)

// Report judges the run.
func (r *Judged) Report(ctx context.Context) (*report.Report, error) {
	rows, err := r.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return report.Build(rows, r.judge.Catalogue), nil
}

// Reports judges each input in turn.
func (j *Judge) Reports(ctx context.Context, inputs []Input) ([]*report.Report, error) {
	reports := make([]*report.Report, len(inputs))
	for i, in := range inputs {
		r, err := j.Open(ctx, in)
		if err != nil {
			return nil, err
		}
		reports[i], err = r.reportWithCoverage(ctx)
		if err = errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// Rows returns what a report is built from. The counts hold ids alone, so those that are kept
// serve every catalogue.
func (r *Judged) Rows(ctx context.Context) (report.Rows, error) {
	counts := func() (report.Rows, error) {
		return derived.Value(r.Cache, "counts", r.Key(), func() (report.Rows, error) { return r.count(ctx) })
	}
	rows, err := counts()
	if err != nil && r.Cache.Restore() {
		r.facts, r.verdicts = nil, ""
		if err = r.Release(); err == nil {
			rows, err = counts()
		}
	}
	if err == nil {
		err = r.establish(ctx, facts.Core)
	}
	if err != nil {
		return rows, err
	}
	e, j := r.facts, r.judge
	rows.Version, rows.CreatedAt, rows.FailOn = Version(), time.Now().UTC(), j.Options.FailOn
	rows.RunPath, rows.Manifest, rows.API.Title, rows.Schemes = r.Input.Path, r.Run.Manifest, e.Title, e.Schemes
	rows.HasDocument, rows.DocumentIssues, rows.Notes = r.DocumentHash != "", e.Issues, e.Notes()
	rows.UnusedSuppressions = r.unusedSuppressions(rows)
	rows.Provenance = report.Provenance{Run: r.Run.Hash(), Document: r.DocumentHash, Rules: j.Selection.Hash(), Settings: r.settings()}
	for i, o := range e.Operations {
		rows.Operations = append(rows.Operations, report.Operation{
			Name: report.OperationName(o.Name), Method: o.Method, Path: o.Template, Summary: o.Summary, File: r.documentFile(e.Places[i].File), Line: e.Places[i].Line,
		})
	}
	for _, origin := range slices.Sorted(maps.Keys(e.SetAside)) {
		rows.SetAside = append(rows.SetAside, report.SetAside{Origin: origin, Requests: e.SetAside[origin]})
	}
	r.describeRules(&rows)
	return rows, nil
}

func (r *Judged) describeRules(rows *report.Rows) {
	selection, situation := r.judge.Selection, r.situation()
	byID := map[string]*rules.Rule{}
	for _, rule := range selection.All {
		byID[rule.ID] = rule
		row := report.Rule{ID: rule.ID, Severity: rule.Severity, Title: rule.Title, Advice: rule.Advice, Code: rule.Code, What: rule.What, State: report.Ran}
		row.Fix = rule.Fix()
		chosen := slices.Contains(selection.Chosen, rule)
		switch obstacle := rule.Obstacle(situation); {
		case !chosen && rule.Since != "" && rule.Number(r.judge.Catalogue) == 0:
			continue
		case !chosen && rule.Undecidable == "":
			row.State = report.SwitchedOff
		case obstacle != "":
			row.State, row.Why = report.CouldNotRun, obstacle
		}
		rows.Rules = append(rows.Rules, row)
	}
	for i, row := range rows.NotChecked {
		rows.NotChecked[i].Why = byID[row.ID].Why(row.Reason)
	}
}

// documentFile is a path at which the user could open a file of the document.
func (r *Judged) documentFile(name string) string {
	root := r.judge.Options.Spec
	if root == "" {
		root = filepath.Join(r.Input.Path, "document", r.Run.Manifest.Document[0].Name)
	}
	if strings.Contains(root, "://") {
		// A URL may hold credentials, and names no file of a repository.
		root = filepath.Base(strings.SplitN(root, "?", 2)[0])
	}
	if name == "" {
		return root
	}
	return filepath.Join(filepath.Dir(root), name)
}

func (r *Judged) settings() map[string]string {
	j := r.judge
	var chosen []string
	settings := map[string]string{
		"catalogue": j.Catalogue.Version, "basePath": r.facts.BasePath, "failOn": string(j.Options.FailOn),
		"useIntent": strconv.FormatBool(j.Selection.UseIntent), "useWire": strconv.FormatBool(j.Selection.UseWire),
	}
	for _, rule := range j.Selection.Chosen {
		chosen = append(chosen, rule.ID)
		for _, t := range rule.Thresholds {
			settings["threshold."+t.Name] = strconv.FormatFloat(j.Selection.Thresholds[t.Name], 'g', -1, 64)
		}
	}
	settings["checks"] = strings.Join(chosen, ",")
	for _, s := range j.Suppressions {
		if s.EndedOn == "" {
			settings[strings.TrimSpace("suppress."+cmp.Or(s.Problem, s.ID)+" "+s.Operation)] = s.Reason
		}
	}
	return settings
}
