package queries

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// segments reads what was stored, without the origins that are set aside.
func segments(runs []Run) string {
	query := scan(runs, func(r Run) []string { return r.Segments }, "*", segmentSchema())
	conditions := []string{"true"}
	for number, r := range runs {
		if len(r.SetAside) > 0 {
			aside := fmt.Sprintf("coalesce(decode(origin, 'replace'), '') IN %s", List(r.SetAside))
			conditions = append(conditions, fmt.Sprintf("NOT (run_number = %d AND %s)", number, aside))
		}
	}
	return query + " WHERE " + strings.Join(conditions, " AND ")
}

// segmentSchema is the option that makes a column NULL in a segment that was stored without it.
func segmentSchema() string {
	var columns []string
	for name, sqlType := range run.ColumnTypes() {
		column := fmt.Sprintf("%s: {name: %[1]s, type: %s, default_value: NULL}", Literal(name), Literal(sqlType))
		columns = append(columns, column)
	}
	return "schema = MAP {" + strings.Join(columns, ", ") + "}"
}

func (v *Views) verdicts() string {
	return scan(v.Runs, func(r Run) []string { return []string{r.Verdicts} }, "*")
}

// scan reads some columns from the files of many runs in one pass. Each row also gets its run's name, as run, and its
// position in runs, as run_number. The options are those of read_parquet.
func scan(runs []Run, paths func(Run) []string, columns string, options ...string) string {
	var globs, names, numbers []string
	for number, r := range runs {
		for _, path := range paths(r) {
			globs = append(globs, glob(path))
			names = append(names, Literal(r.Name))
			numbers = append(numbers, fmt.Sprint(number))
		}
	}
	arguments := []string{List(globs), "hive_partitioning = false"}
	return fmt.Sprintf("SELECT %s AS run_number, %s AS run, %s\nFROM read_parquet(%s)",
		byFile(numbers), byFile(names), columns, strings.Join(append(arguments, options...), ", "))
}

// byFile is an expression that gives each row the value that belongs to its file.
func byFile(values []string) string {
	if len(slices.Compact(slices.Clone(values))) == 1 {
		return values[0]
	}
	return "[" + strings.Join(values, ", ") + "][file_index::BIGINT + 1]"
}
