package rules

// Statements lists the SQL that judging any run will need, so that it can be parsed while the run is still being read.
func (s *Selection) Statements() []string {
	var statements []string
	var addViews func(names []string)
	addViews = func(names []string) {
		for _, name := range names {
			view, _ := findView(name)
			statements = append(statements, view.sql)
			addViews(view.views)
		}
	}
	for _, r := range s.Chosen {
		// A rule that waits for certain statuses is mostly not run at all.
		if r.Undecidable == "" && len(r.skipWithout) == 0 {
			statements = append(statements, r.SQL)
			addViews(r.Views)
		}
	}
	return statements
}
