package result_test

import (
	"os"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/result"
)

func ExampleRows_WriteTable() {
	rows := result.Rows{
		Names: []string{"operation", "faults"}, Numeric: []bool{false, true}, Null: "-",
		CSV: strings.NewReader("listTools,120\n-,7\n"),
	}
	if err := rows.WriteTable(os.Stdout); err != nil {
		panic(err)
	}
	// Output:
	// operation  faults
	// listTools     120
	// NULL            7
}
