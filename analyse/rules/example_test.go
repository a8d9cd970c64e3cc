package rules_test

import (
	"fmt"

	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/catalogue"
)

func ExampleSelect() {
	c, _ := catalogue.Release("0.8.0")
	selection, _ := rules.Select(rules.Builtin(), []string{"F100,otherServerError"}, c)
	for _, r := range selection.Chosen {
		fmt.Println(r.Heading(c))
	}
	// Output:
	// Internal server error (F100)
	// Other server error (no number in catalogue 0.8.0)
}
