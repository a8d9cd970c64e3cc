package queries

import (
	"cmp"
	"fmt"
	"slices"
)

// Suppression takes a kind or one problem out of the findings, on one operation or, with none, on all.
type Suppression struct {
	ID        string `json:"id,omitempty"`
	Problem   string `json:"problem,omitempty"`
	Operation string `json:"operation,omitempty"`
	Reason    string `json:"reason"`
	// EndedOn is the suppression's last day, if that is past. It then suppresses nothing.
	EndedOn string `json:"ended_on,omitempty"`
}

// Fits says of one fault what the view charged says of a run's. The names are those that its operation goes by.
func (s Suppression) Fits(id, problem string, names ...string) bool {
	return s.EndedOn == "" &&
		(s.ID == "" || s.ID == id) &&
		(s.Problem == "" || s.Problem == problem) &&
		(s.Operation == "" || slices.Contains(names, s.Operation))
}

// Subject says what is suppressed.
func (s Suppression) Subject() string {
	subject := cmp.Or(s.Problem, s.ID)
	if s.Operation != "" {
		subject += fmt.Sprintf(" on %q", s.Operation)
	}
	return subject
}
