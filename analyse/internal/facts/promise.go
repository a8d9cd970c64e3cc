package facts

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/validity"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

type promiseFacts struct {
	bodyPromised                     truth
	headerFit, headerFlaw, headerKey string
}

// promiseProbe sets a reply beside the body and the headers that its response declares.
func promiseProbe(setting *setting) ([]column, func(*subject)) {
	var f promiseFacts
	checker := validity.Checker{Source: setting.source}
	promises := map[*contract.Response]bool{}
	return []column{
			flag("body_promised", "Whether the document promises a body that cannot be empty, to this request and status.", &f.bodyPromised),
			text("header_fit", "How the reply's headers stand to those declared, in the words of request_validity.", &f.headerFit),
			text("header_flaw", "The first thing wrong with them.", &f.headerFlaw),
			text("header_at_fault", "The name of that header, as the document writes it.", &f.headerKey),
		}, func(s *subject) {
			f = promiseFacts{}
			if s.operation == nil || s.Outcome != run.Answered {
				return
			}
			response := s.operation.Response(s.Status)
			// The default response is as a rule the error's, and says nothing of a success that was left out.
			if response == nil || response.Status == "default" && s.Status < 400 && len(s.operation.Responses) > 1 {
				return
			}
			promised, asked := promises[response]
			if !asked {
				promised = len(response.Content) > 0 && !slices.ContainsFunc(response.Content, mayBeEmpty)
				promises[response] = promised
			}
			f.bodyPromised = known(promised && mayCarryBody(s.Exchange))
			if len(response.Headers) > 0 {
				judgement, name := checker.CheckReplyHeaders(response, &s.Reply)
				f.headerFit = judgement.Verdict.String()
				f.headerFlaw = readable(judgement.Flaw)
				f.headerKey = readable(name)
			}
		}
}

// mayBeEmpty holds for text, files and streams, and for null, which frameworks write as no body at all.
func mayBeEmpty(m *contract.Media) bool {
	s := m.Schema
	if s == nil || s.Unusable() != "" || m.HoldsBytes() || m.IsStream(m.Name) || m.IsPlaceholder() {
		return true
	}
	if s.Types() == schema.Any {
		// Many authors leave the type out of a schema that lists members.
		return len(s.Members()) == 0
	}
	return s.Types()&(schema.Null|schema.String) != 0
}

// mayCarryBody is false where HTTP forbids a body, or the client asked for none.
func mayCarryBody(x *run.Exchange) bool {
	if x.Method == "HEAD" || x.Status < 200 || x.Status == 204 || x.Status == 205 || x.Status/100 == 3 {
		return false
	}
	preferences := x.Request.Headers.Get("Prefer")
	if preferences == nil {
		return true
	}
	preference, _ := httptext.Parameter(";"+string(preferences), "return")
	return preference != "minimal"
}
