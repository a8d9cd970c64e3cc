package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/queries"
)

// runUsers checks a user's rule and runs it. Its exchanges have the stored columns as well as the facts.
func (j *judgement) runUsers(ctx context.Context, r *Rule) error {
	statement, err := j.check(ctx, r)
	if err == nil {
		err = j.runChecked(ctx, r, statement)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	if flaw, placed := errors.AsType[*queries.Error](err); placed && flaw.Line > 0 {
		return fmt.Errorf("%s:%d: %s", r.File, flaw.Line, flaw.Message)
	}
	return fmt.Errorf("%s:%d: %w", r.File, r.queryLine(), err)
}

// check binds a rule's query by itself, where errors have the file's lines.
func (j *judgement) check(ctx context.Context, r *Rule) (queries.Statement, error) {
	statement, err := j.DB.Check(ctx, r.SQL)
	if err != nil {
		return statement, err
	}
	statement = statement.ForRule()
	if err := j.admit(r, statement); err != nil {
		return statement, err
	}
	// The head may also list a named query, which Provide defines.
	shared := slices.DeleteFunc(slices.Clone(r.Views), func(name string) bool { return !isSharedView(name) })
	if err := j.Need(ctx, shared...); err != nil {
		return statement, err
	}
	if err := j.DB.Provide(ctx, j.Views, statement); err != nil {
		return statement, err
	}
	columns, err := j.DB.Describe(ctx, statement, nil)
	if err != nil {
		return statement, err
	}
	if !slices.ContainsFunc(columns, func(c queries.Column) bool { return strings.EqualFold(c.Name, "seq") }) {
		return statement, errors.New("the query must return a column named seq")
	}
	return statement, nil
}

// admit refuses what would make a rule find nothing without a word, or work only beside another rule.
func (j *judgement) admit(r *Rule, s queries.Statement) error {
	for _, name := range s.Variables {
		if j.variables[name] == "" {
			return fmt.Errorf(`there is no threshold %s; declare it as "-- threshold %[1]s = 500: what it means"`, name)
		}
	}
	for _, view := range []string{"findings", "problems", "suppressed", "not_checked", resultsTable} {
		if s.ReadsTable(view) {
			return fmt.Errorf("a rule cannot read %s, which is made from the rules", view)
		}
	}
	for _, view := range []string{"coverage", "error_buckets"} {
		if s.ReadsTable(view) {
			return fmt.Errorf("a rule cannot read %s, which is not worked out when a run is judged; read exchanges", view)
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

func (j *judgement) runChecked(ctx context.Context, r *Rule, statement queries.Statement) error {
	err := queries.Placed(addResults(ctx, j.DB.Runner, r.ID, statement.SQL))
	if flaw, placed := errors.AsType[*queries.Error](err); placed {
		// The line would be one of the statement around the query, and not of the rule's file.
		return errors.New(strings.TrimPrefix(flaw.Message, "Invalid Input Error: "))
	}
	if err != nil {
		return err
	}
	strays, err := queries.Read(ctx, j.Workspace, ownSQL("stray"), queries.Single[string])
	if len(strays) > 0 {
		return fmt.Errorf("the query returned the seq %s, which is no exchange of the run", strays[0])
	}
	return err
}
