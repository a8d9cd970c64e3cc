package analyse

import (
	"context"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/capture/run"
)

// Scope is how a run was read and judged, for code that makes its own pass over the exchanges.
type Scope struct {
	facts.Overview
	// Ran lists the ids of the chosen rules that could run.
	Ran []string
	// Locate gives an exchange's path and operation, which may be nil, and the operation's name as in the views.
	Locate func(*run.Exchange) (*contract.Path, *contract.Operation, string)
}

// Scope says how the run was read and judged.
func (r *Judged) Scope(ctx context.Context) (Scope, error) {
	document, err := r.Document()
	if err == nil {
		err = r.establish(ctx, facts.Core)
	}
	if err != nil {
		return Scope{}, err
	}
	s := Scope{Overview: r.facts.Overview, Locate: r.facts.Locator(document, r.basePath)}
	for _, rule := range r.judge.Selection.Chosen {
		if rule.Obstacle(r.situation()) == "" {
			s.Ran = append(s.Ran, rule.ID)
		}
	}
	return s, nil
}
