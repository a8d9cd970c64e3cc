package table_test

import (
	"errors"
	"fmt"
	"os"

	"github.com/rejudge/rejudge/capture/table"
)

func Example() {
	type request struct{ method, target string }
	columns := []table.Column[request]{
		table.Text("method", func(r *request) *string { return &r.method }),
		table.Raw("target", func(r *request) *string { return &r.target }),
	}
	file, err := os.CreateTemp("", "requests-*.parquet")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	w, err := table.NewWriter(file, columns, table.Small)
	if err != nil {
		panic(err)
	}
	group := table.NewGroup(columns)
	group.Add(&request{"POST", "/tools"})
	group.Add(&request{"GET", "/tools/1"})
	if err := errors.Join(w.Write(group), w.Close(), file.Close()); err != nil {
		panic(err)
	}

	// Only the columns that are asked for are read.
	r, err := table.Open(file.Name(), columns[1:])
	if err != nil {
		panic(err)
	}
	defer func() { _ = r.Close() }()
	for row, err := range r.Rows(0) {
		if err != nil {
			panic(err)
		}
		fmt.Printf("%q %q\n", row.method, row.target)
	}
	// Output:
	// "" "/tools"
	// "" "/tools/1"
}
