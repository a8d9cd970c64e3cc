package facts

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/validity"
)

// requestJudge judges a request against its operation, from the wire alone.
type requestJudge struct {
	checker               validity.Checker
	validity, flaw, cause string
}

func newRequestJudge(setting *setting) *requestJudge {
	return &requestJudge{checker: validity.Checker{Source: setting.source}}
}

func (j *requestJudge) judge(s *subject, wanted bool) {
	j.validity, j.flaw = "", ""
	j.cause = ""
	if !wanted || s.operation == nil {
		return
	}
	if s.validity == "" {
		judgement := j.checker.Check(s.operation, s.route, s.Exchange)
		s.validity, s.flaw = judgement.Verdict.String(), readable(judgement.Flaw)
		s.flawCause = readable(judgement.Cause)
	}
	j.validity, j.flaw = s.validity, s.flaw
	j.cause = s.flawCause
}

// servedProbe judges only the requests that the default checks ask about. A fuzzer's are mostly refused.
func servedProbe(setting *setting) ([]column, func(*subject)) {
	var accepts truth
	j := newRequestJudge(setting)
	return []column{
			text("served_validity", "request_validity, for a 2xx or a 406 alone; it is quicker to work out.", &j.validity),
			text("served_flaw", "request_flaw, for the same.", &j.flaw),
			text("served_cause", "The input of that flaw and what it breaks, without positions and made-up names.", &j.cause),
			flag("accepts_declared", "For a 406, whether the request's Accept admits a type that the operation declares.", &accepts),
		}, func(s *subject) {
			j.judge(s, s.Succeeded() || s.Status == 406)
			accepts = unknown
			if s.Status != 406 || s.operation == nil {
				return
			}
			if s.Request.Headers.Get("Accept") != nil || setting.source.ShowsAbsence(&s.Request, "Accept") {
				accepts = known(validity.AcceptsDeclared(s.operation, s.Request.Headers))
			}
		}
}

func requestProbe(setting *setting) ([]column, func(*subject)) {
	var asksForToken truth
	j, tokenPaths := newRequestJudge(setting), tokenPaths(setting.document)
	return []column{
			text("request_validity", "valid, invalid, doubtful (nothing is certainly wrong), hidden (masked or not recorded) or unusable (a flaw in the document, or a body such as XML).", &j.validity),
			text("request_flaw", "The first thing wrong with an invalid request.", &j.flaw),
			flag("asks_for_token", "Whether the path is a token URL of one of the document's OAuth flows.", &asksForToken),
		}, func(s *subject) {
			j.judge(s, true)
			if asksForToken = unknown; s.operation != nil {
				asksForToken = known(slices.Contains(tokenPaths, s.path) || slices.Contains(tokenPaths, s.operation.Template))
			}
		}
}

func tokenPaths(d *contract.Document) (paths []string) {
	if d == nil {
		return nil
	}
	for _, scheme := range d.Schemes {
		for _, address := range scheme.TokenURLs {
			if u, err := url.Parse(address); err == nil {
				paths = append(paths, "/"+strings.TrimLeft(u.EscapedPath(), "./"))
			}
		}
	}
	return paths
}
