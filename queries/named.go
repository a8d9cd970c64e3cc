package queries

import "strings"

// Named is a query that comes with rejudge. Other queries can read it as a view of the same name.
type Named struct {
	Name, Doc, SQL string
}

// AllNamed lists the named queries. The first line of each file is its description.
func AllNamed() (all []Named) {
	entries, _ := files.ReadDir("named")
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".sql")
		sql, _ := FindNamed(name)
		first, _, _ := strings.Cut(sql, "\n")
		all = append(all, Named{name, strings.TrimPrefix(first, "-- "), sql})
	}
	return all
}

// FindNamed returns the SQL of a named query.
func FindNamed(name string) (sql string, found bool) {
	data, err := files.ReadFile("named/" + name + ".sql")
	return string(data), err == nil
}
