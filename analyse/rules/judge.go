package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/queries"
)

// Tier is how many of the facts the chosen rules read, going by their heads.
func (s *Selection) Tier(situation Situation) facts.Tier {
	// Whether the run has names or intent is itself learnt with the facts.
	situation.HasNames, situation.HasIntent = true, true
	tier := facts.Core
	for _, r := range s.Chosen {
		if r.Obstacle(situation) != "" {
			continue
		}
		tier = max(tier, r.tier)
		if s.UseWire {
			tier = max(tier, facts.TierFor(func(column string) bool { return slices.Contains(r.Wire, column) }))
		}
	}
	return tier
}

// judgement runs rules over one run.
type judgement struct {
	*queries.Workspace
	// variables hold, as SQL, what getvariable gives for each name.
	variables map[string]string
	skipper   *skipper
}

// Judge runs each chosen rule that can run, and writes their verdicts to a Parquet file.
func (s *Selection) Judge(ctx context.Context, w *queries.Workspace, situation Situation, path string) error {
	var builtIn, users []*Rule
	for _, r := range s.Chosen {
		switch {
		case r.Obstacle(situation) != "":
		case r.File == "":
			builtIn = append(builtIn, r)
		default:
			users = append(users, r)
		}
	}
	j := &judgement{Workspace: w, variables: s.variables(), skipper: newSkipper(ctx, w, builtIn)}
	if err := j.begin(ctx); err != nil {
		return queries.Own(err)
	}
	if err := j.runSideBySide(ctx, builtIn); err != nil {
		return queries.Own(err)
	}
	for _, r := range users {
		if err := j.runUsers(ctx, r); err != nil {
			return err
		}
	}
	return queries.Own(w.Shared.SaveParquet(ctx, ownSQL("verdicts"), path))
}

func ownSQL(name string) string {
	text, _ := files.ReadFile("sql/" + name + ".sql")
	return string(text)
}

// ownVariables are those that are no thresholds.
func (s *Selection) ownVariables() map[string]string {
	var chosen []string
	for _, r := range s.Chosen {
		chosen = append(chosen, r.ID)
	}
	return map[string]string{
		"use_intent": strconv.FormatBool(s.UseIntent),
		"use_wire":   strconv.FormatBool(s.UseWire),
		"chosen":     queries.List(chosen) + "::VARCHAR[]",
		"in_full":    queries.List(s.inFull) + "::VARCHAR[]",
	}
}

func (s *Selection) variables() map[string]string {
	values := s.ownVariables()
	for _, name := range slices.Sorted(maps.Keys(s.Thresholds)) {
		values[strings.ToLower(name)] = fmt.Sprintf("%g::DOUBLE", s.Thresholds[name])
	}
	return values
}

func (j *judgement) begin(ctx context.Context) error {
	for _, view := range sharedViews() {
		j.Define(view.name, view.sql)
	}
	var members []string
	for name, value := range j.variables {
		members = append(members, queries.Literal(name)+": "+value)
	}
	// DuckDB's own variables belong to one connection, and the rules run on several.
	macro := "CREATE OR REPLACE MACRO getvariable(name) AS {" + strings.Join(members, ", ") + "}[name]"
	return j.Shared.Exec(ctx, ownSQL("results")+macro)
}

// runSideBySide runs at once the rules that wait for different views. Those that wait for the same ones take turns, so
// that the many small rules leave a connection free for the views.
func (j *judgement) runSideBySide(ctx context.Context, builtIn []*Rule) error {
	byViews := map[string][]*Rule{}
	for _, r := range builtIn {
		views := strings.Join(r.Views, " ")
		byViews[views] = append(byViews[views], r)
	}
	var runners errgroup.Group
	for _, alike := range byViews {
		runners.Go(func() error {
			for _, r := range alike {
				if err := j.runBuiltIn(ctx, r); err != nil {
					return fmt.Errorf("the rule %s: %w", r.ID, err)
				}
			}
			return nil
		})
	}
	return runners.Wait()
}

// runBuiltIn leaves to the tests the checks that a user's rule gets.
func (j *judgement) runBuiltIn(ctx context.Context, r *Rule) error {
	lacks, err := j.skipper.lacks(r.skipWithout)
	if lacks || err != nil {
		return err
	}
	if err := j.Need(ctx, r.Views...); err != nil {
		return err
	}
	return addResults(ctx, j.Shared, r.ID, r.SQL)
}

// resultsTable gathers the rows of every rule's query.
const resultsTable = "rule_results"

// addResults runs a rule's query, and passes over any column that means nothing to us.
func addResults(ctx context.Context, on queries.Runner, id, query string) error {
	columns := queries.Literal(id) + " AS id, COLUMNS('(?i)^(seq|summary|evidence|reason|cause|per_operation)$')"
	return on.Insert(ctx, resultsTable, columns, query)
}
