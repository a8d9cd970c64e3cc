package study

import (
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/unique"
	"github.com/rejudge/rejudge/analyse/study/internal/restgym"
)

// plan is what the passes over all the runs of one document share.
type plan struct {
	// restgym is nil if RESTgym could not read the document's templates.
	restgym *restgym.Matcher
}

func (s *study) plan(hash string, d *contract.Document) *plan {
	once, _ := s.plans.LoadOrStore(hash, sync.OnceValue(func() *plan {
		p := &plan{}
		p.restgym, _ = restgym.New(d)
		return p
	}))
	return once.(func() *plan)()
}

// restgymRules gives the later version's rule for an API, and then 2.0.1's if that differs.
func restgymRules(api string) []unique.Rule {
	later, old := unique.RuleFor(api, false), unique.RuleFor(api, true)
	if later == old {
		return []unique.Rule{later}
	}
	return []unique.Rule{later, old}
}
