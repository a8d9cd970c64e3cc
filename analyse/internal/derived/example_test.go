package derived_test

import (
	"fmt"
	"os"

	"github.com/rejudge/rejudge/analyse/internal/derived"
)

func ExampleValue() {
	runDir, err := os.MkdirTemp("", "run-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(runDir) }()
	cache := derived.Open(runDir, "the run's hash", runDir)
	for _, document := range []string{"old", "old", "new"} {
		length, err := derived.Value(cache, "length", derived.Key(document), func() (int, error) {
			fmt.Println("working it out for", document)
			return len(document), nil
		})
		fmt.Println(length, err)
	}
	// Output:
	// working it out for old
	// 3 <nil>
	// 3 <nil>
	// working it out for new
	// 3 <nil>
}
