package analyse

import (
	"context"

	"github.com/rejudge/rejudge/capture/discover"
)

// Find lists the runs and recordings that paths name, in the usual layout.
func Find(paths []string) ([]Input, error) {
	return discover.Find(context.Background(), paths, discover.Options{})
}
