package migrate

import (
	"errors"

	"github.com/rejudge/rejudge/report"
)

// Baseline returns the report's faults with their causes if rejudge wrote any, and else by operation and kind.
func (r *Report) Baseline(source string) (report.Earlier, error) {
	if !r.IsOurs() || !r.root.has("problems") {
		earlier := r.AsEarlier(source)
		earlier.API = r.API
		return earlier, nil
	}
	var own struct {
		Problems   []report.Problem
		Operations []report.Operation
		Unmatched  report.Unmatched
	}
	if err := decode(r.root, &own); err != nil {
		return report.Earlier{}, err
	}
	for _, p := range own.Problems {
		if p.ID == "" || len(p.ByOperation) == 0 {
			return report.Earlier{}, errors.New("a row of problems lacks id or byOperation: was the file edited?")
		}
	}
	read := report.Report{
		API: report.API{Title: r.API}, Problems: own.Problems, Operations: own.Operations, Unmatched: own.Unmatched,
	}
	return read.AsEarlier(source), nil
}
