package study

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report"
)

type kind struct {
	report.Ref
	title string
}

// kinds lists those of the chosen rules, by code, and then those that the catalogue has no code for.
func (s *study) kinds() (kinds []kind) {
	for _, rule := range s.judge.Selection.Chosen {
		kinds = append(kinds, kind{report.Ref{ID: rule.ID, Code: report.Code(rule.Number(s.judge.Catalogue))}, rule.Title})
	}
	slices.SortFunc(kinds, func(a, b kind) int {
		if (a.Code == 0) != (b.Code == 0) {
			return int(b.Code - a.Code)
		}
		return strings.Compare(a.Tag()+a.ID, b.Tag()+b.ID)
	})
	return kinds
}
