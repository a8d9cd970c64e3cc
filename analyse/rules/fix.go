package rules

import "github.com/rejudge/rejudge/report"

// Fix says which replies show that the rule's fault is gone.
func (r *Rule) Fix() report.Fix {
	return report.Fix{Refusals: r.Refusals, NeedsLikeReply: r.JudgesContent}
}
