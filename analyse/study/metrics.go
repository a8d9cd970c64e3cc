package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/comparison"
)

// The metrics' IDs. Those of a kind and of an area are made from these, as in "faults.areaTime".
const (
	requests          = "requests"
	duration          = "seconds"
	operations2xx     = "operations2xx"
	operations500     = "operations500"
	operations5xx     = "operations5xx"
	operationsNoReply = "operationsNoReply"
	problems          = "problems"
	errorProblems     = "errorProblems"
	faults            = "faults"
	faultsAnyKind     = "faultsAnyKind"
	errorsRESTgym     = "errorsRestgym"
	errorsARATRL      = "errorsAratrl"
	errorsMessage     = "errorsMessage"
	restgymOperations = "restgymOperations"
	branchCoverage    = "branchCoverage"
	lineCoverage      = "lineCoverage"
	methodCoverage    = "methodCoverage"

	areaTime           = ".areaTime"
	areaRequests       = ".areaRequests"
	restgymTimeArea    = ".restgymTimeArea"
	restgymRequestArea = ".restgymRequestArea"

	// errorsOldRESTgym stands in for errorsRESTgym, on the few APIs where version 2.0.1 differs.
	errorsOldRESTgym = errorsRESTgym + "2.0.1"
)

// The title of faults, and what it becomes once a kind that was found is left out.
const (
	faultsTitle   = "Distinct (operation, kind)"
	narrowedTitle = "Distinct (operation, kind open to all)"
)

// interfaceCoverage lists the metrics of usage.Criteria, in order.
func interfaceCoverage() []string {
	return []string{
		"pathCoverage", "operationCoverage", "parameterCoverage", "parameterValueCoverage",
		"requestTypeCoverage", "responseTypeCoverage", "statusCodeCoverage", "statusClassCoverage",
	}
}

func codeCoverage() []string { return []string{branchCoverage, lineCoverage, methodCoverage} }

func replies(class int) string { return fmt.Sprintf("replies%dxx", class) }

type metric struct {
	comparison.Metric
	// tag is a kind's code, by which its metric can be asked for too.
	tag string
}

// metrics lists all that is measured, with those in focus marked.
func (s *study) metrics() ([]metric, error) {
	var all []metric
	add := func(id, title string, unit comparison.Unit) *metric {
		all = append(all, metric{Metric: comparison.Metric{ID: id, Title: title, Unit: unit}})
		return &all[len(all)-1]
	}
	add(requests, "Requests", comparison.Count).Neutral = true
	add(duration, "Seconds", comparison.Seconds).Neutral = true
	for _, class := range []int{2, 4, 5} {
		m := add(replies(class), fmt.Sprintf("Replies of %dxx", class), comparison.Count)
		m.Neutral, m.Minor = true, true
	}
	add(operations2xx, "Operations with a 2xx", comparison.Count)
	add(comparison.Share2xx, "Share of operations with a 2xx", comparison.Share)
	add(operations500, "Operations answering 500", comparison.Count)
	add(operations5xx, "Operations answering any 5xx", comparison.Count)
	add(operationsNoReply, "Operations that dropped the connection or timed out", comparison.Count)
	add(problems, "Problems", comparison.Count)
	add(errorProblems, "Problems that are errors", comparison.Count)
	add(faults, faultsTitle, comparison.Count)
	anyKind := add(faultsAnyKind, "Distinct (operation, any kind that the run could show)", comparison.Count)
	anyKind.Neutral, anyKind.Minor = true, true
	for _, kind := range s.kinds() {
		m := add(faults+"."+kind.ID, fmt.Sprintf("%s (%s), operations", kind.title, kind.Tag()), comparison.Count)
		m.tag, m.PerKind = kind.Tag(), true
	}
	if s.bucketsErrors {
		add(errorsRESTgym, "Unique 5xx by RESTgym's similarity", comparison.Count)
	}
	add(errorsARATRL, "Unique 5xx by ARAT-RL's key", comparison.Count)
	add(errorsMessage, "Unique 5xx by message", comparison.Count)
	for i, what := range []string{"Path", "Operation", "Parameter", "Parameter value", "Request content type", "Response content type", "Status code", "Status class"} {
		add(interfaceCoverage()[i], what+" coverage", comparison.Share)
	}
	add(restgymOperations, "Operations covered, as RESTgym counts", comparison.Count)
	for i, what := range []string{"branches", "lines", "methods"} {
		add(codeCoverage()[i], "Code coverage of "+what, comparison.Share)
	}
	followed := []string{operations2xx, operations500, problems, errorProblems, faults, errorsARATRL, errorsMessage}
	for _, m := range slices.Clone(all) {
		byRESTgym := slices.Contains(append(codeCoverage(), errorsRESTgym, restgymOperations), m.ID)
		if byRESTgym || slices.Contains(followed, m.ID) {
			add(m.ID+areaTime, m.Title+": mean over time", m.Unit).Minor = true
			add(m.ID+areaRequests, m.Title+": mean over requests", m.Unit).Minor = true
		}
		if byRESTgym {
			add(m.ID+restgymTimeArea, m.Title+": RESTgym's time area", comparison.Area).Minor = true
			add(m.ID+restgymRequestArea, m.Title+": RESTgym's request area", comparison.Area).Minor = true
		}
	}
	if err := s.checkColumns(all); err != nil {
		return nil, err
	}
	columns := s.columnMetrics()
	all = append(all, columns...)
	usual := []string{operations2xx, operations500, problems, errorProblems, faults, errorsMessage, lineCoverage}
	return all, focus(all, s.Focus, append(usual, idsOf(columns)...))
}

// showsRESTgymErrors reports whether RESTgym's unique errors are wanted. They can take longer than all the rest.
func (o Options) showsRESTgymErrors() bool {
	if len(o.Focus) == 0 {
		return !o.OnlyFocus
	}
	return slices.ContainsFunc(o.Focus, func(name string) bool {
		return name == "all" || strings.EqualFold(baseOf(name), errorsRESTgym)
	})
}

// focus marks the named metrics or, if none is named, the usual ones.
func focus(all []metric, names, usual []string) error {
	if len(names) == 0 {
		names = usual
	}
	for _, name := range names {
		found := false
		for i, m := range all {
			if name == "all" && !m.Neutral || strings.EqualFold(name, m.ID) || m.PerKind && strings.EqualFold(name, m.tag) {
				all[i].Focus, found = true, true
			}
		}
		if !found {
			var plain []string
			for _, m := range all {
				if !strings.Contains(m.ID, ".") {
					plain = append(plain, m.ID)
				}
			}
			return fmt.Errorf("there is no metric %q: use all, a chosen kind such as F100, an area such as %s, or one of %s", name, faults+areaTime, strings.Join(plain, ", "))
		}
	}
	for i, m := range all {
		of := baseOf(m.ID)
		ownArea := m.ID == of+areaTime || m.ID == of+areaRequests
		if m.Focus || ownArea && slices.ContainsFunc(all, func(base metric) bool { return base.ID == of && base.Focus }) {
			all[i].Minor = false
		}
	}
	return nil
}

// baseOf is the metric that a kind's or an area's is made from.
func baseOf(id string) string {
	base, _, _ := strings.Cut(id, ".")
	return base
}
