package facts

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/contract"
	"github.com/rejudge/rejudge/analyse/validity"
	"github.com/rejudge/rejudge/capture/run"
)

type requestFacts struct {
	validity, flaw                string
	acceptsDeclared, asksForToken truth
}

// requestProbe judges the request against its operation, from the wire alone.
func requestProbe(setting *setting) ([]column, func(*subject)) {
	var f requestFacts
	checker := validity.Checker{CredentialsRemoved: setting.source.Credentials == run.CredentialsRemoved}
	tokenPaths := tokenPaths(setting.document)
	return []column{
			text("request_validity", "valid, invalid, doubtful (nothing is certainly wrong), hidden (masked or not recorded) or unusable (a flaw in the document, or a body such as XML).", &f.validity),
			text("request_flaw", "The first thing wrong with an invalid request.", &f.flaw),
			flag("accepts_declared", "For a 406, whether the request's Accept admits a type that the operation declares.", &f.acceptsDeclared),
			flag("asks_for_token", "Whether the path is a token URL of one of the document's OAuth flows.", &f.asksForToken),
		}, func(s *subject) {
			if f = (requestFacts{}); s.operation == nil {
				return
			}
			judgement := checker.Check(s.operation, s.route, s.Exchange)
			f.validity, f.flaw = judgement.Verdict.String(), readable(judgement.Flaw)
			f.asksForToken = known(slices.Contains(tokenPaths, s.path) || slices.Contains(tokenPaths, s.operation.Template))
			if s.Status == 406 && (s.Request.HeadersState.Complete() || s.Request.Headers.Get("Accept") != nil) {
				f.acceptsDeclared = known(validity.AcceptsDeclared(s.operation, s.Request.Headers))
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
