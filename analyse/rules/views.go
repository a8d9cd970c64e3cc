package rules

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/queries"
)

// sharedView is a query that several rules build on. It is run once, if the head of a chosen rule names it.
type sharedView struct {
	name string
	sql  string
	// skipWithout is nil unless the view is empty without certain rows.
	skipWithout *rows
}

var sharedViews = sync.OnceValue(func() (views []sharedView) {
	names, _ := fs.Glob(files, "views/*.sql")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		view := sharedView{name: strings.TrimSuffix(path.Base(name), ".sql"), sql: string(text)}
		for _, line := range readHead(view.sql) {
			if line.key == "skipwithout" {
				view.skipWithout = parseRows(line.value)
			}
		}
		views = append(views, view)
	}
	return views
})

func findView(name string) (sharedView, bool) {
	at := slices.IndexFunc(sharedViews(), func(view sharedView) bool { return view.name == name })
	if at < 0 {
		return sharedView{}, false
	}
	return sharedViews()[at], true
}

func isSharedView(name string) bool {
	_, found := findView(name)
	return found
}

// checkViews also takes a named query, such as messages.
func checkViews(names []string) error {
	for _, name := range names {
		if _, isNamed := queries.FindNamed(name); isNamed || isSharedView(name) {
			continue
		}
		var known []string
		for _, view := range sharedViews() {
			known = append(known, view.name)
		}
		return fmt.Errorf("there is no shared view %q; there are %s", name, strings.Join(known, ", "))
	}
	return nil
}
