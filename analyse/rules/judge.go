package rules

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/queries"
)

// sharedView is a query that several rules build on. It is run once, if one of them names it.
type sharedView struct {
	name      string
	statement queries.Statement
}

var sharedViews = sync.OnceValue(func() (views []sharedView) {
	names, _ := fs.Glob(files, "views/*.sql")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		views = append(views, sharedView{strings.TrimSuffix(path.Base(name), ".sql"), queries.Trusted(string(text))})
	}
	return views
})

// viewsFor adds the shared views that a statement names to a list, each after those that it names itself.
func viewsFor(list []sharedView, s queries.Statement, within string) []sharedView {
	for _, view := range sharedViews() {
		if view.name != within && s.Names(view.name) && !slices.ContainsFunc(list, func(v sharedView) bool { return v.name == view.name }) {
			list = append(viewsFor(list, view.statement, view.name), view)
		}
	}
	return list
}

// Reads returns a test of whether the chosen rules may read a fact. A user's rule may read any.
func (s *Selection) Reads(situation Situation) func(column string) bool {
	var tests []func(string) bool
	for _, r := range s.Chosen {
		// Whether the run has names or intent is itself learnt with the facts.
		if situation.HasNames, situation.HasIntent = true, true; r.Obstacle(situation) != "" {
			continue
		}
		statement := r.statement()
		tests = append(tests, func(column string) bool {
			return r.File != "" || statement.Names(column) && (s.UseWire || !slices.Contains(r.Wire, column))
		})
		for _, view := range viewsFor(nil, statement, "") {
			tests = append(tests, view.statement.Names)
		}
	}
	return func(column string) bool {
		return slices.ContainsFunc(tests, func(reads func(string) bool) bool { return reads(column) })
	}
}

// judgement runs rules over one run.
type judgement struct {
	db    *queries.DB
	views *queries.Views
	made  []sharedView
	// variables are those that are set.
	variables []string
}

// Judge runs each chosen rule that can run, and writes their verdicts to a Parquet file.
func (s *Selection) Judge(ctx context.Context, db *queries.DB, views *queries.Views, situation Situation, path string) error {
	settings := fmt.Sprintf("SET VARIABLE use_intent = %t; SET VARIABLE use_wire = %t", s.UseIntent, s.UseWire)
	for name, value := range s.Thresholds {
		settings += fmt.Sprintf("; SET VARIABLE %q = %g::DOUBLE", name, value)
	}
	if err := db.Exec(ctx, settings); err != nil {
		return err
	}
	j := judgement{db: db, views: views, variables: slices.AppendSeq([]string{"use_intent", "use_wire"}, maps.Keys(s.Thresholds))}
	var filters []string
	others := []string{"SELECT NULL::VARCHAR AS id, * FROM (" + noVerdicts + ")"}
	for _, r := range s.Chosen {
		if r.Obstacle(situation) != "" || r.idle(situation) {
			continue
		}
		statement, isFilter := r.asFilter()
		part, err := j.prepare(ctx, r, statement)
		if err != nil {
			return err
		}
		if part = fmt.Sprintf("SELECT %s AS id, * FROM (%s)", queries.Literal(r.ID), part); isFilter {
			filters = append(filters, part)
		} else {
			others = append(others, part)
		}
	}
	joined := fmt.Sprintf("FROM (%s) JOIN (%s) USING (seq)", strings.Join(others, union), views.OverFacts(queries.Trusted("SELECT seq, "+groupedBy+" FROM exchanges")))
	return queries.Own(db.SaveParquet(ctx, strings.Join(append([]string{joined}, filters...), union), path))
}

const (
	// noVerdicts gives its columns to a rule that returns only some of them.
	noVerdicts = "SELECT NULL::BIGINT AS seq, NULL::VARCHAR AS summary, NULL::BIGINT[] AS evidence, NULL::VARCHAR AS reason WHERE false"
	// oneEach keeps one verdict for each exchange, a fault before a reason, and the same one every time.
	oneEach = "SELECT DISTINCT ON (seq) * FROM (%s) ORDER BY seq, reason NULLS FIRST, summary, evidence"
	// groupedBy is what the tables need of a verdict's exchange. A filter selects it too, since a join would hold it for the whole run.
	groupedBy = "operation, method, template, status, sent_at"
	union     = "\nUNION ALL BY NAME "
)

// mayRepeat reports whether a built-in rule can name an exchange twice.
func mayRepeat(s queries.Statement) bool {
	return len(viewsFor(nil, s, "")) > 0 || s.Names("union") || s.Names("unnest") || s.Names("on")
}

// asFilter adds groupedBy to a built-in rule that only picks rows of the exchanges.
func (r *Rule) asFilter() (_ queries.Statement, isFilter bool) {
	s := r.statement()
	lines := strings.SplitN(s.SQL, "\n", r.queryLine())
	rest, selects := strings.CutPrefix(lines[len(lines)-1], "SELECT")
	if r.File != "" || !selects || mayRepeat(s) || s.Names("join") || s.Names("group") {
		return s, false
	}
	return queries.Trusted("SELECT " + groupedBy + "," + rest), true
}

// prepare returns a query for the rule's verdicts.
func (j *judgement) prepare(ctx context.Context, r *Rule, statement queries.Statement) (string, error) {
	if r.File != "" {
		query, err := j.runUsers(ctx, r)
		if flaw, ok := errors.AsType[*queries.Error](err); ok && flaw.Line > 0 {
			return "", fmt.Errorf("%s:%d: %s", r.File, flaw.Line, flaw.Message)
		} else if err != nil {
			return "", fmt.Errorf("%s:%d: %w", r.File, r.queryLine(), err)
		}
		return query, nil
	}
	query, err := j.overFacts(ctx, statement)
	if err != nil {
		return "", err
	}
	if mayRepeat(statement) {
		query = fmt.Sprintf(oneEach, noVerdicts+union+"("+query+")")
	}
	return query, j.makeViews(ctx, statement)
}

func (j *judgement) overFacts(ctx context.Context, s queries.Statement) (string, error) {
	return j.views.OverFacts(s), j.db.Provide(ctx, j.views, s.Without("exchanges"))
}

// fitsInMemory is the most exchanges whose shared views leave DuckDB room to work.
const fitsInMemory = 1_500_000

func (j *judgement) makeViews(ctx context.Context, s queries.Statement) error {
	before := len(j.made)
	j.made = viewsFor(j.made, s, "")
	for _, view := range j.made[before:] {
		query, err := j.overFacts(ctx, view.statement)
		if err != nil {
			return err
		}
		if err := j.db.Keep(ctx, view.name, query, j.views.Runs[0].Stored > fitsInMemory); err != nil {
			return queries.Own(fmt.Errorf("the view %s: %w", view.name, err))
		}
	}
	return nil
}

// runUsers runs a user's rule by itself, so that an error can be laid at its door.
func (j *judgement) runUsers(ctx context.Context, r *Rule) (string, error) {
	statement, err := j.db.Check(ctx, r.SQL)
	if err == nil {
		statement, err = j.admit(statement)
	}
	if err == nil {
		err = j.makeViews(ctx, statement)
	}
	if err == nil {
		err = j.db.Provide(ctx, j.views, statement)
	}
	if err != nil {
		return "", err
	}
	columns, err := j.db.Describe(ctx, statement, nil)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(columns, func(c queries.Column) bool { return strings.EqualFold(c.Name, "seq") }) {
		return "", errors.New("the query must return a column named seq")
	}
	table := "verdicts_" + r.ID
	typed := fmt.Sprintf("SELECT seq::BIGINT AS seq, summary::VARCHAR AS summary, evidence::BIGINT[] AS evidence, reason::VARCHAR AS reason FROM (%s UNION ALL BY NAME (%s\n))",
		noVerdicts, statement.SQL)
	if err := j.db.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TEMP TABLE %s AS "+oneEach, table, typed)); err != nil {
		return "", queries.Placed(err)
	}
	stray, err := queries.Values[string](ctx, j.db,
		fmt.Sprintf("SELECT coalesce(seq::VARCHAR, 'NULL') FROM %s WHERE seq IS NULL OR seq NOT BETWEEN 1 AND %d LIMIT 1", table, j.views.Runs[0].Stored))
	if len(stray) > 0 {
		err = fmt.Errorf("the query returned the seq %s, which is no exchange of the run", stray[0])
	}
	return "FROM " + table, err
}

// admit refuses what would make a rule find nothing without a word, and takes away the views that rules themselves fill.
func (j *judgement) admit(s queries.Statement) (queries.Statement, error) {
	for _, name := range s.Variables {
		if !slices.ContainsFunc(j.variables, func(known string) bool { return strings.EqualFold(known, name) }) {
			return s, fmt.Errorf(`there is no threshold %s; declare it as "-- threshold %[1]s = 500: what it means"`, name)
		}
	}
	for _, view := range []string{"findings", "suppressed", "not_checked"} {
		if s.ReadsTable(view) {
			return s, fmt.Errorf("a rule cannot read %s, which is made from the rules", view)
		}
		s = s.Without(view)
	}
	return s, nil
}

// queryLine is the line on which the query begins.
func (r *Rule) queryLine() int {
	lines := strings.Split(r.SQL, "\n")
	return 1 + max(0, slices.IndexFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && !strings.HasPrefix(line, "--")
	}))
}
