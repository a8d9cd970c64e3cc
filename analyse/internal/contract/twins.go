package contract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
)

// findTwins groups the operations whose paths differ only in the names of their parameters. OpenAPI
// forbids that, but frameworks that route by a parameter's type write /items/{id} beside /items/{slug}.
func (r *reader) findTwins() {
	var shapes []string
	byShape := map[string][]*Operation{}
	for _, o := range r.document.Operations {
		shape := fmt.Sprintf("%s %q %v", o.Method, o.basePaths, o.Path.query)
		for _, s := range o.template {
			shape += fmt.Sprintf("%q%s", s.literals, s.reach)
		}
		if byShape[shape] = append(byShape[shape], o); len(byShape[shape]) == 2 {
			shapes = append(shapes, shape)
		}
	}
	for _, shape := range shapes {
		twins := byShape[shape]
		slices.SortStableFunc(twins, func(a, b *Operation) int { return len(b.numbersInPath()) - len(a.numbersInPath()) })
		for _, o := range twins {
			if o.twins = twins; o != twins[0] {
				r.issue(r.root.Get("paths").Get(o.Template), o, WholeDocument,
					"the path has the same form as "+twins[0].Template+", which gets every request whose parameters are numbers where it wants them")
			}
		}
	}
}

func (o *Operation) numbersInPath() (names []string) {
	for _, p := range o.Parameters {
		if p.In == "path" && p.Schema.Types()&^(schema.Number|schema.Null) == 0 {
			names = append(names, p.Name)
		}
	}
	return names
}

// amongTwins takes the first twin that is given a number wherever it wants one.
func (r Route) amongTwins() Route {
	if r.Spans() {
		// A value of several segments is no number.
		return r
	}
	for _, o := range r.Operation.twins {
		twin := Route{Operation: o, Path: o.Path, Rest: r.Rest, template: o.template}
		if !slices.ContainsFunc(o.numbersInPath(), func(name string) bool {
			text, _ := twin.Parameter(name)
			_, err := strconv.ParseFloat(text, 64)
			return err != nil || strings.Trim(text, "-.0123456789") != ""
		}) {
			return twin
		}
	}
	return r
}
