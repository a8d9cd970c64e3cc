package facts

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// callerProbe says who called. It asks again, since the document may have come after the run was masked.
func callerProbe(setting *setting) ([]column, func(*subject)) {
	var (
		caller, ownerPath string
		fit               truth
	)
	schemes := setting.document.MaskSchemes()
	return []column{
			text("caller", "anonymous, the label of the request's credentials, or somebody if they have none; NULL if the recording does not show.", &caller),
			flag("credentials_fit", "For a 401, whether the request had the kinds of credential that its operation asks for.", &fit),
			text("owner_path", "For a GET answered 404, the topmost parent that has a GET and ends in a parameter.", &ownerPath),
		}, func(s *subject) {
			if caller = s.Caller; caller == "" || !setting.maskedUnder {
				caller = cmp.Or(mask.Caller(s.Exchange, schemes), caller)
			}
			switch {
			case caller == mask.Somebody:
				caller = "somebody"
			case caller == run.Anonymous && setting.source.Credentials == run.CredentialsRemoved:
				caller = ""
			}
			s.caller, fit, ownerPath = caller, unknown, ""
			if s.Status == 401 && s.operation != nil && s.operation.Secured() {
				fit = known(slices.ContainsFunc(s.operation.Security, func(r contract.Requirement) bool {
					return !slices.ContainsFunc(r, func(scheme *contract.Scheme) bool { return !carries(s.Exchange, scheme) })
				}))
			}
			if s.Status == 404 && s.Method == "GET" && s.route.Operation != nil {
				ownerPath = readable(topmostOwner(s, setting.router))
			}
		}
}

func carries(x *run.Exchange, scheme *contract.Scheme) bool {
	switch scheme.In {
	case "header":
		return len(x.Request.Headers.Get(scheme.Key)) > 0
	case "query":
		_, query, _ := strings.Cut(x.Target, "?")
		return hasField(httptext.Fields(query), scheme.Key)
	case "cookie":
		return hasField(httptext.Cookies(string(x.Request.Headers.Get("Cookie"))), scheme.Key)
	}
	return false
}

func hasField(fields iter.Seq[httptext.Field], name string) bool {
	for field := range fields {
		if field.Name == name && !field.Bare {
			return true
		}
	}
	return false
}

func topmostOwner(s *subject, router *contract.Router) string {
	for end := max(len(s.path)-len(s.route.Rest), 0) + 1; end < len(s.path)-1; end++ {
		if s.path[end] != '/' {
			continue
		}
		if parent := router.Route("GET", s.path[:end]).Operation; parent != nil && strings.HasSuffix(parent.Template, "}") {
			return s.path[:end]
		}
	}
	return ""
}
