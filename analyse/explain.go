package analyse

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/report"
)

// Explain returns one exchange with what each rule concluded of it, and why.
func (r *Judged) Explain(ctx context.Context, seq int64) (*report.Explanation, error) {
	if seq < 1 || seq > r.Run.Len() {
		return nil, fmt.Errorf("%s has no exchange %d: it has %d, numbered from 1", r.Input.Path, seq, r.Run.Len())
	}
	if err := r.judgeAll(ctx, facts.Core); err != nil {
		return nil, err
	}
	s, err := r.SQL(ctx)
	if err != nil {
		return nil, err
	}
	document, err := r.Document()
	if err != nil {
		return nil, err
	}
	fetched, err := r.Run.Fetch([]int64{seq})
	if err != nil {
		return nil, err
	}
	var described report.Rows
	r.describeRules(&described)
	e := report.Examined{RunPath: r.Input.Path, Exchange: fetched[0], Schemes: document.MaskSchemes(), Rules: described.Rules}
	judged, err := r.readFacts(ctx, s, &e)
	if err != nil {
		return nil, err
	}
	verdicts, err := verdictsOn(ctx, s, seq)
	if err != nil {
		return nil, err
	}
	for _, state := range described.Rules {
		rule := r.judge.Selection.All[slices.IndexFunc(r.judge.Selection.All, func(rule *rules.Rule) bool { return rule.ID == state.ID })]
		c := verdicts[rule.ID]
		switch c.ID = rule.ID; {
		case state.State != report.Ran:
			c.Result, c.Why = report.DidNotRun, cmp.Or(state.Why, "switched off")
		case !judged:
			c.Result, c.Why = report.DidNotRun, report.ExchangeSetAside
		case c.Result == "":
			c.Result, c.Why = report.NoFault, rule.Fault
		case c.Result == report.Unchecked:
			c.Why = rule.Why(c.Why)
		default:
			c.Details = Details(document, rule.ID, e.Operation, e.Exchange)
		}
		e.Conclusions = append(e.Conclusions, c)
	}
	clean, err := r.cleaner()
	if err != nil {
		return nil, err
	}
	clean.examined(&e)
	return report.Explain(e, r.judge.Catalogue), nil
}

// ExplainProblem returns one problem, named by its hash, with its simplest example.
func (r *Judged) ExplainProblem(ctx context.Context, problem string) (*report.ProblemExplanation, error) {
	whole, err := r.Report(ctx)
	if err != nil {
		return nil, err
	}
	e, err := whole.ExplainProblem(problem)
	if err != nil {
		return nil, err
	}
	e.Example, err = r.Explain(ctx, e.ExampleSeq)
	return e, err
}

// readFacts reads the facts that the rules had, and reports false for an exchange that is set aside.
func (r *Judged) readFacts(ctx context.Context, s *Session, e *report.Examined) (bool, error) {
	var names []string
	// The facts file repeats some of what is stored, and the request and reply show that already.
	unwanted := append(r.rulesTier().Lacking(), "seq", "sent_at", "elapsed_nanos", "method", "origin", "path", "outcome", "status", "content_type")
	unwanted = append(unwanted, "request_size", "message_words", "message_generic")
	// These are a request's values away from their names, so no mask could tell which are secret.
	unwanted = append(unwanted, "mentions")
	for _, column := range facts.Columns() {
		if isHash := strings.HasSuffix(column.Name, "_key"); !isHash && !slices.Contains(unwanted, column.Name) {
			names = append(names, column.Name)
		}
	}
	query := fmt.Sprintf(`SELECT "%s"::VARCHAR FROM exchanges WHERE seq = %d`, strings.Join(names, `"::VARCHAR, "`), e.Exchange.Seq)
	rows, err := Select(ctx, s, query, func(values *[]sql.NullString) (fields []any) {
		*values = make([]sql.NullString, len(names))
		for i := range names {
			fields = append(fields, &(*values)[i])
		}
		return fields
	})
	if err != nil || len(rows) == 0 {
		return false, err
	}
	for i, value := range rows[0] {
		if names[i] == "operation" {
			e.Operation = value.String
		} else if value.String != "" {
			e.Facts = append(e.Facts, report.Fact{Name: names[i], Value: value.String})
		}
	}
	return true, nil
}

func verdictsOn(ctx context.Context, s *Session, seq int64) (map[string]report.Conclusion, error) {
	type row struct {
		report.Conclusion
		evidence []byte
	}
	rows, err := Select(ctx, s, ownSQL("explain"),
		func(v *row) []any { return []any{&v.ID, &v.Result, &v.Why, &v.evidence, &v.Problem, &v.Cause} },
		sql.Named("seq", seq))
	verdicts := map[string]report.Conclusion{}
	for _, v := range rows {
		v.Evidence = evidenceList(v.evidence)
		verdicts[v.ID] = v.Conclusion
	}
	return verdicts, err
}

func evidenceList(encoded []byte) (seqs []int64) {
	// A user's rule may put NULL among its evidence, which reads as 0.
	_ = json.Unmarshal(encoded, &seqs)
	return slices.DeleteFunc(seqs, func(seq int64) bool { return seq == 0 })
}
