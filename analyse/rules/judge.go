package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	db    *queries.DB
	views *queries.Views
	// variables are those that are set.
	variables []string
	// made are the shared views that exist.
	made []string
	// charged is the query for what a verdict keeps of its exchange.
	charged string
}

// Judge runs each chosen rule that can run, and writes their verdicts to a Parquet file.
func (s *Selection) Judge(
	ctx context.Context, db *queries.DB, views *queries.Views, situation Situation, path string,
) error {
	j := &judgement{db: db, views: views}
	if err := j.begin(ctx, s); err != nil {
		return queries.Own(err)
	}
	running := slices.DeleteFunc(slices.Clone(s.Chosen), func(r *Rule) bool {
		return r.Obstacle(situation) != "" || r.idle(situation)
	})
	err := j.run(ctx, running, path)
	if err == nil || ctx.Err() != nil {
		return err
	}
	// The rules run as one query, so a failure is laid at a rule's door by trying each alone.
	for _, r := range running {
		if flaw := j.tryAlone(ctx, r, path); flaw != nil {
			return r.blame(flaw)
		}
	}
	return queries.Own(err)
}

func (j *judgement) begin(ctx context.Context, s *Selection) error {
	var chosen []string
	for _, r := range s.Chosen {
		chosen = append(chosen, r.ID)
	}
	values := map[string]string{
		"use_intent": strconv.FormatBool(s.UseIntent),
		"use_wire":   strconv.FormatBool(s.UseWire),
		"chosen":     queries.List(chosen) + "::VARCHAR[]",
		"in_full":    queries.List(s.inFull) + "::VARCHAR[]",
	}
	for name, value := range s.Thresholds {
		values[name] = fmt.Sprintf("%g::DOUBLE", value)
	}
	var settings string
	for name, value := range values {
		j.variables = append(j.variables, name)
		settings += fmt.Sprintf("SET VARIABLE %q = %s;", name, value)
	}
	if err := j.db.Exec(ctx, settings); err != nil {
		return err
	}
	statement, err := j.db.Check(ctx, template("charged"))
	if err != nil {
		return err
	}
	j.charged = j.views.Over(statement)
	return nil
}

// template returns a file of the folder sql, with each {name} replaced by the text that follows the name.
func template(name string, replacements ...string) string {
	text, _ := files.ReadFile("sql/" + name + ".sql")
	return strings.NewReplacer(replacements...).Replace(string(text))
}

// run writes the verdicts of some rules.
func (j *judgement) run(ctx context.Context, rules []*Rule, path string) error {
	// An empty part gives the file its columns when no rule runs.
	parts := []string{template("rule", "{id}", "''", "{query}", "SELECT NULL AS seq WHERE false")}
	for _, r := range rules {
		statement, err := j.prepare(ctx, r)
		if err != nil {
			return err
		}
		parts = append(parts, template("rule", "{id}", queries.Literal(r.ID), "{query}", j.views.Over(statement)))
	}
	query := template("verdicts",
		"{rules}", strings.Join(parts, "UNION ALL\n"),
		"{stored}", strconv.FormatInt(j.views.Runs[0].Stored, 10),
		"{charged}", j.charged)
	return j.db.SaveParquet(ctx, query, path)
}

// prepare checks a rule's query, and makes the views that it reads.
func (j *judgement) prepare(ctx context.Context, r *Rule) (queries.Statement, error) {
	statement, err := j.db.Check(ctx, r.SQL)
	if err != nil {
		return statement, err
	}
	statement = statement.ForRule()
	if err := j.admit(r, statement); err != nil {
		return statement, err
	}
	if err := j.makeViews(ctx, r.Views); err != nil {
		return statement, err
	}
	return statement, j.db.Provide(ctx, j.views, statement)
}

// admit refuses what would make a rule find nothing without a word, or work only beside another rule.
func (j *judgement) admit(r *Rule, s queries.Statement) error {
	for _, name := range s.Variables {
		if !slices.ContainsFunc(j.variables, func(known string) bool { return strings.EqualFold(known, name) }) {
			return fmt.Errorf(`there is no threshold %s; declare it as "-- threshold %[1]s = 500: what it means"`, name)
		}
	}
	for _, view := range []string{"findings", "problems", "suppressed", "not_checked"} {
		if s.ReadsTable(view) {
			return fmt.Errorf("a rule cannot read %s, which is made from the rules", view)
		}
	}
	for _, view := range sharedViews() {
		if s.ReadsTable(view.name) && !slices.Contains(r.Views, view.name) {
			return fmt.Errorf(`the query reads the shared view %s; name it in the head, as "-- views: %[1]s"`, view.name)
		}
	}
	for _, column := range r.tier.Lacking() {
		if s.ReadsTable("exchanges") && s.Reads(column) && !slices.Contains(r.Wire, column) {
			return fmt.Errorf(`the query reads %s, which is not among the %s facts; take out the line "-- facts:"`,
				column, r.tier)
		}
	}
	return nil
}

// fitsInMemory is the most exchanges whose shared views leave DuckDB room to work.
const fitsInMemory = 1_500_000

// makeViews runs each shared view that does not exist yet, after those that it reads.
func (j *judgement) makeViews(ctx context.Context, names []string) error {
	for _, name := range names {
		if slices.Contains(j.made, name) {
			continue
		}
		view, _ := findView(name)
		if err := j.makeViews(ctx, view.views); err != nil {
			return err
		}
		if err := j.makeView(ctx, view); err != nil {
			return fmt.Errorf("the shared view %s: %w", name, err)
		}
		j.made = append(j.made, name)
	}
	return nil
}

func (j *judgement) makeView(ctx context.Context, view sharedView) error {
	statement, err := j.db.Check(ctx, view.sql)
	if err != nil {
		return err
	}
	if err := j.db.Provide(ctx, j.views, statement); err != nil {
		return err
	}
	return j.db.Keep(ctx, view.name, j.views.Over(statement), j.views.Runs[0].Stored > fitsInMemory)
}

// tryAlone finds what is wrong with one rule. Its query is first bound by itself, where errors have the file's lines.
func (j *judgement) tryAlone(ctx context.Context, r *Rule, path string) error {
	statement, err := j.prepare(ctx, r)
	if err != nil {
		return err
	}
	columns, err := j.db.Describe(ctx, statement, nil)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(columns, func(c queries.Column) bool { return strings.EqualFold(c.Name, "seq") }) {
		return errors.New("the query must return a column named seq")
	}
	err = queries.Placed(j.run(ctx, []*Rule{r}, path))
	if flaw, placed := errors.AsType[*queries.Error](err); placed {
		// The line would be one of the whole query, and not of the rule's file.
		return errors.New(strings.TrimPrefix(flaw.Message, "Invalid Input Error: "))
	}
	return err
}

// blame names the file and line of a flaw in the rule's query.
func (r *Rule) blame(err error) error {
	if r.File == "" {
		return queries.Own(fmt.Errorf("the rule %s: %w", r.ID, err))
	}
	if flaw, placed := errors.AsType[*queries.Error](err); placed && flaw.Line > 0 {
		return fmt.Errorf("%s:%d: %s", r.File, flaw.Line, flaw.Message)
	}
	return fmt.Errorf("%s:%d: %w", r.File, r.queryLine(), err)
}
