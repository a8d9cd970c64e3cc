package study

import (
	"context"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/report"
)

// matcher finds what a report names among the operations of its API.
type matcher struct {
	operations []report.Operation
	find       func(report.Operation) (report.Operation, bool)
	// isDocument is false if the operations are only those which the report lists.
	isDocument bool
}

func documentMatcher(declared []operation, basePath string) matcher {
	var operations []report.Operation
	for _, o := range declared {
		name := report.OperationName(o.Name)
		operations = append(operations, report.Operation{Name: name, Method: o.Method, Path: o.Template})
	}
	return matcher{operations, report.Matcher(operations, basePath), true}
}

// loadForReports gives each report the document that was named for its API, since there may be no run to read it.
func (s *study) loadForReports(ctx context.Context) error {
	loaded := map[*analyse.Judge]matcher{}
	for _, e := range s.entries {
		judge := s.judges[e.labels["api"]]
		if judge == nil {
			judge = s.judge
		}
		if e.claim == nil || judge.Options.Spec == "" {
			continue
		}
		if !loaded[judge].isDocument {
			m, err := loadMatcher(ctx, judge.Options)
			if err != nil {
				return err
			}
			loaded[judge] = m
		}
		e.declared = loaded[judge]
	}
	return nil
}

func loadMatcher(ctx context.Context, o analyse.Options) (matcher, error) {
	document, err := contract.Load(ctx, o.Spec, contract.Options{AllowOutside: o.AllowOutsideRefs})
	if err != nil {
		return matcher{}, err
	}
	actions, err := overlay.Read(o.Overlays)
	if err != nil {
		return matcher{}, err
	}
	if document, err = overlay.Apply(document, actions, func(string) {}); err != nil {
		return matcher{}, err
	}
	basePath := document.BasePaths[0]
	if o.BasePath != nil {
		basePath = contract.CleanBasePath(*o.BasePath)
	}
	return documentMatcher(operationsOf(document), basePath), nil
}

func operationsOf(document *contract.Document) (operations []operation) {
	for _, o := range document.Operations {
		operations = append(operations, operation{o.Name, o.Method, o.Template})
	}
	return operations
}

// matcherFor holds a report to the document of its API, if there is one and the report is about it.
func (s *study) matcherFor(e *entry, others []*entry) matcher {
	m := e.declared
	hasDocument := func(other *entry) bool { return other.measures != nil && len(other.measures.Operations) > 0 }
	if i := slices.IndexFunc(others, hasDocument); i >= 0 {
		m = documentMatcher(others[i].measures.Operations, others[i].measures.BasePath)
	}
	named := slices.Clone(e.claim.Operations)
	for _, f := range e.claim.Faults {
		named = append(named, f.Operation)
	}
	if m.isDocument && (len(named) == 0 || slices.ContainsFunc(named, m.has)) {
		return m
	}
	if m.isDocument {
		s.notes.add("A report names no operation that the document has, so no run can share its faults", e.Path)
	}
	return matcher{e.claim.Operations, report.Matcher(e.claim.Operations, ""), false}
}

func (m matcher) has(claimed report.Operation) bool {
	_, matched := m.operation(claimed)
	return matched
}

// operation gives a report's operation as the API's runs have it or, if they do not, as it is.
func (m matcher) operation(claimed report.Operation) (o operation, matched bool) {
	if claimed.Name == "" {
		return operation{}, false
	}
	found, matched := m.find(claimed)
	if !matched {
		found = claimed
	}
	return operation{string(found.Name), found.Method, found.Path}, matched
}

// path is the template of a request's path if that is declared under any method, and else empty.
func (m matcher) path(request report.Operation) string {
	if request.Path == "" {
		return ""
	}
	for _, o := range m.operations {
		if found, matched := m.find(report.Operation{Method: o.Method, Path: request.Path}); matched {
			return found.Path
		}
	}
	return ""
}
