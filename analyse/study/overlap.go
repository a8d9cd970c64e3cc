package study

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse/study/internal/stats"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

// overlap says who found what on one API. It is not known if no run's faults are, or if they cannot be matched.
func (s *study) overlap(api string, tools []string, entries []*entry) (o comparison.Overlap, known bool) {
	if a, b := namedApart(entries); a != nil {
		s.notes.add("Who found what is left out: two runs have different names for the API's operations, "+
			"so one fault could pass for two; give a document that fits both with --spec", a.Path+" and "+b.Path)
		return o, false
	}
	o = comparison.Overlap{API: api, Groups: []comparison.Group{}, Faults: []comparison.Fault{}}
	runs, all := map[string][]*entry{}, map[fault]bool{}
	for _, e := range entries {
		if e.kinds != nil {
			runs[e.Tool] = append(runs[e.Tool], e)
			maps.Copy(all, e.found)
		}
	}
	for _, tool := range tools {
		if len(runs[tool]) > 0 {
			o.Finders = append(o.Finders, comparison.Finder{Tool: tool, Runs: len(runs[tool])})
		}
	}
	found := slices.SortedFunc(maps.Keys(all), func(a, b fault) int { return cmp.Compare(a.Operation, b.Operation) })
	for _, kind := range s.kinds() {
		for _, f := range found {
			if f.ID == kind.ID {
				row := comparison.Fault{Operation: f.Operation, ID: f.ID, Code: kind.Code, Title: kind.title}
				tally(&o, &row, runs)
				o.Faults = append(o.Faults, row)
			}
		}
	}
	slices.SortFunc(o.Groups, func(a, b comparison.Group) int { return cmp.Or(b.Faults-a.Faults, slices.Compare(a.Tools, b.Tools)) })
	return o, len(runs) > 0
}

// namedApart finds two entries that each list an operation which the other lacks, as when only one puts the base
// path in its names. One that merely lists more, such as the undeclared methods that it tried, agrees on the rest.
func namedApart(entries []*entry) (a, b *entry) {
	var distinct []*entry
	for _, e := range entries {
		isKnown := slices.ContainsFunc(distinct, func(other *entry) bool { return maps.Equal(e.names, other.names) })
		if e.kinds == nil || isKnown {
			continue
		}
		for _, other := range distinct {
			if !includes(e.names, other.names) && !includes(other.names, e.names) {
				return other, e
			}
		}
		distinct = append(distinct, e)
	}
	return nil, nil
}

func includes(all, some map[string]bool) bool {
	for name := range some {
		if !all[name] {
			return false
		}
	}
	return true
}

// namesOf gives the names that faults on some operations have. One with no path came from no document.
func namesOf(operations []report.Operation) map[string]bool {
	names := map[string]bool{}
	for _, o := range operations {
		if hasPath(o) {
			names[operation{Method: o.Method, Template: o.Path}.String()] = true
		}
	}
	return names
}

// tally counts one fault for each tool that found it.
func tally(o *comparison.Overlap, row *comparison.Fault, runs map[string][]*entry) {
	row.FoundIn, row.Fisher = map[string]comparison.Number{}, comparison.Unknown()
	row.OutOf = map[string]int{}
	var finders []string
	var last *comparison.Finder
	hits, tries := make([]int, len(o.Finders)), make([]int, len(o.Finders))
	for i := range o.Finders {
		finder := &o.Finders[i]
		for _, e := range runs[finder.Tool] {
			found := e.found[fault{row.Operation, row.ID}]
			if found || slices.Contains(e.kinds, row.ID) {
				tries[i]++
			}
			if found {
				hits[i]++
			}
		}
		row.OutOf[finder.Tool] = tries[i]
		if row.FoundIn[finder.Tool] = comparison.Number(hits[i]); tries[i] == 0 {
			row.FoundIn[finder.Tool] = comparison.Unknown()
		}
		if hits[i] > 0 {
			finder.Union++
			finders, last = append(finders, finder.Tool), finder
		}
		if hits[i] == finder.Runs {
			finder.InEveryRun++
		}
	}
	// Nothing is known of who missed a fault that some tool could not have shown.
	if slices.Contains(tries, 0) {
		o.Unshared++
		return
	}
	if len(finders) == 1 {
		last.Only++
	}
	if len(finders) == len(o.Finders) {
		o.ByAll++
	}
	if len(tries) == 2 {
		row.Fisher = comparison.Number(stats.Fisher(hits[0], tries[0], hits[1], tries[1]))
	}
	at := slices.IndexFunc(o.Groups, func(g comparison.Group) bool { return slices.Equal(g.Tools, finders) })
	if at < 0 {
		at, o.Groups = len(o.Groups), append(o.Groups, comparison.Group{Tools: finders})
	}
	o.Groups[at].Faults++
}
