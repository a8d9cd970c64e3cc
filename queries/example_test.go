package queries_test

import (
	"context"
	"fmt"

	"github.com/rejudge/rejudge/queries"
)

func ExampleDB_Check() {
	ctx := context.Background()
	db, err := queries.Open(ctx, queries.Access{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = db.Close() }()

	statement, _ := db.Check(ctx, "SELECT 6 * 7;")
	fmt.Println(queries.Values[int](ctx, db, statement.SQL))
	_, err = db.Check(ctx, "FROM read_csv('secrets.csv')")
	fmt.Println(err)
	// Output:
	// [42] <nil>
	// a query reads the views and nothing else, so it cannot call read_csv()
}
