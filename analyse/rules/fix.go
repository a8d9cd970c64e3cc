package rules

import (
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// Fix says which replies show that the rule's fault is gone.
func (r *Rule) Fix() report.Fix {
	return report.Fix{
		Refusals:       r.Refusals,
		NeedsLikeReply: r.ID == catalogue.OffSchema || r.ID == catalogue.UndeclaredContentType,
	}
}
