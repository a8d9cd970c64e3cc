package rules

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/queries"
)

// rows are those of a view that meet a condition, as in "-- skipWithout: exchanges WHERE status = 405".
type rows struct{ view, condition string }

func parseRows(text string) *rows {
	view, condition, found := strings.Cut(text, " WHERE ")
	if !found {
		condition = "true"
	}
	return &rows{view, condition}
}

// skipper spares a run the rules that can find nothing in it, and the views that only those read. On a small run,
// planning a query costs more than running it.
type skipper struct {
	// met has, for each view, a function that says which of the conditions on it some row meets.
	met map[string]func() (map[string]bool, error)
}

func newSkipper(ctx context.Context, w *queries.Workspace, rules []*Rule) *skipper {
	conditions := map[string][]string{}
	add := func(wanted *rows) {
		if wanted != nil {
			conditions[wanted.view] = append(conditions[wanted.view], wanted.condition)
		}
	}
	for _, r := range rules {
		add(r.skipWithout)
	}
	for _, view := range sharedViews() {
		add(view.skipWithout)
	}
	s := &skipper{met: map[string]func() (map[string]bool, error){}}
	for view, asked := range conditions {
		s.met[view] = sync.OnceValues(func() (map[string]bool, error) { return s.test(ctx, w, view, asked) })
	}
	return s
}

// lacks reports whether some rows are wanted, and the run has none.
func (s *skipper) lacks(wanted *rows) (bool, error) {
	if wanted == nil {
		return false, nil
	}
	met, err := s.met[wanted.view]()
	return !met[wanted.condition], err
}

// test asks about all the conditions on a view in one query.
func (s *skipper) test(ctx context.Context, w *queries.Workspace, name string, conditions []string) (map[string]bool, error) {
	view, _ := findView(name)
	if isEmpty, err := s.lacks(view.skipWithout); isEmpty || err != nil {
		return nil, err
	}
	query := fmt.Sprintf("-- views: %s\nSELECT unnest([bool_or(%s)]) IS true FROM %[1]s",
		name, strings.Join(conditions, "), bool_or("))
	answers, err := queries.Read(ctx, w, query, queries.Single[bool])
	met := map[string]bool{}
	for i, answer := range answers {
		met[conditions[i]] = answer
	}
	return met, err
}
