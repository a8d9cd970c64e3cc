package facts

import (
	"slices"

	"github.com/rejudge/rejudge/capture/table"
)

// quotations are the facts that may hold recorded text. The others hold words of ours or of the
// document, which must stay although a password is the same.
var quotations = []string{
	"origin", "path", "mutation", "folded_path", "owner_path", "resource",
	"item_names", "mentions", "shown_members", "sent_members", "member_roles",
	"violation", "header_flaw", "served_flaw", "request_flaw", "write_only_member",
	"content_type", "request_markup", "response_markup",
}

// hideSecrets returns the layout of a worker's facts. In a run that holds secrets, the probes see each
// exchange as it is stored, and what they quote of it is masked as it is written.
func (p *pass) hideSecrets(w *worker) []table.Column[row] {
	columns := layout(w.columns)
	if p.secrets == nil || !p.secrets.FoundAny() {
		return columns
	}
	quoter := p.secrets.Quoter()
	w.observers = slices.Insert(w.observers, 0, func(s *subject) {
		quoter.About(s.Exchange)
		s.quoter = quoter
	})
	for i, c := range columns {
		// A run that keeps its secrets on purpose shows them.
		if slices.Contains(quotations, c.Name) && !p.source.KeepsSecrets() {
			columns[i] = c.Through(quoter.Text)
		}
	}
	return columns
}
