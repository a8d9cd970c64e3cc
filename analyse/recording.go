package analyse

import (
	"context"
	"fmt"

	"github.com/rejudge/rejudge/analyse/contract"
)

func isRecording(string) bool { return false }

func (r *Judged) importRecording(context.Context, string, *contract.Document) error {
	return fmt.Errorf("%s is not a run", r.Input.Path)
}
