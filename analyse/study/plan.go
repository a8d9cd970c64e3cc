package study

import (
	"bytes"
	"strings"
	"sync"
	"unicode"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/study/internal/coverage"
	"github.com/rejudge/rejudge/analyse/study/internal/unique"
)

// plan is what the passes over all the runs of one document share.
type plan struct {
	declared *coverage.Declared
	// restgym is nil if RESTgym could not read the document's templates.
	restgym *coverage.RESTgym
	// names are the words of the document, and headers its header parameters, in lower case.
	names, headers map[string]bool
}

func (s *study) plan(hash string, d *contract.Document) *plan {
	once, _ := s.plans.LoadOrStore(hash, sync.OnceValue(func() *plan {
		p := &plan{declared: coverage.Declare(d), names: map[string]bool{}, headers: map[string]bool{}}
		p.restgym, _ = coverage.NewRESTgym(d)
		for _, data := range d.Source.Files {
			for name := range bytes.FieldsFuncSeq(data, func(c rune) bool { return c != '_' && c != '-' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
				p.names[string(name)] = true
			}
		}
		for _, o := range d.Operations {
			for _, parameter := range o.Parameters {
				if parameter.In == "header" {
					p.headers[strings.ToLower(parameter.Name)] = true
				}
			}
		}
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
