package facts

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

type protocolFacts struct {
	requestHasBody, hasDemandedHeader, allowAgrees truth
	pathTemplate, pathMethods, allowed, writeOnly  string
}

// protocolProbe finds what the rules on statuses, headers and methods read.
func protocolProbe(setting *setting) ([]column, func(*subject)) {
	var f protocolFacts
	methods := map[*contract.Path]string{}
	return []column{
			flag("request_has_body", "Whether the request had a byte of body; NULL if the recording does not show.", &f.requestHasBody),
			flag("has_demanded_header", "Whether a 401 has WWW-Authenticate, a 405 Allow, or a 426 Upgrade.", &f.hasDemandedHeader),
			text("path_template", "For OPTIONS or an undeclared method, the declared template that the path fits.", &f.pathTemplate),
			text("path_methods", "The methods declared for that template.", &f.pathMethods),
			text("allowed_methods", "The methods in the Allow of a reply to OPTIONS, without HEAD and OPTIONS.", &f.allowed),
			flag("allow_agrees", "Whether they are the declared ones; NULL if the recording may have lost some.", &f.allowAgrees),
			text("write_only_member", "A pointer to the first writeOnly member in the reply.", &f.writeOnly),
		}, func(s *subject) {
			f = protocolFacts{requestHasBody: requestHasBody(s.Exchange), hasDemandedHeader: hasDemandedHeader(s.Exchange), writeOnly: s.shape.writeOnly}
			path := s.route.Path
			if path == nil || s.operation != nil && s.Method != "OPTIONS" {
				return
			}
			f.pathTemplate = path.Template
			f.pathMethods = cmp.Or(listOnce(methods, path, path.Operations, func(o *contract.Operation) string { return o.Method }), "no method")
			if s.Method != "OPTIONS" {
				return
			}
			if allowed, stated := allowedMethods(s.Reply.Headers); stated {
				f.allowed, f.allowAgrees = cmp.Or(strings.Join(allowed, ", "), "no other method"), allowAgrees(allowed, s, setting)
			}
		}
}

func hasDemandedHeader(x *run.Exchange) truth {
	var demanded string
	switch x.Status {
	case 401:
		demanded = "WWW-Authenticate"
	case 405:
		demanded = "Allow"
	case 426:
		demanded = "Upgrade"
	default:
		return unknown
	}
	for name, value := range x.Reply.Headers.All() {
		if len(value) > 0 && run.SameName(name, demanded) {
			return yes
		}
	}
	if !x.Reply.HeadersState.Complete() {
		return unknown
	}
	return no
}

func isImplied(method string) bool { return method == "HEAD" || method == "OPTIONS" }

// allowedMethods reads every Allow header, since some routers send one for each method.
func allowedMethods(h run.Headers) (methods []string, stated bool) {
	for name, value := range h.All() {
		if run.SameName(name, "Allow") {
			for method := range bytes.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }) {
				methods, stated = append(methods, strings.ToUpper(string(method))), true
			}
		}
	}
	slices.Sort(methods)
	return slices.DeleteFunc(slices.Compact(methods), isImplied), stated
}

// allowAgrees accepts a list that has every method of the best template, and none that no fitting template declares.
func allowAgrees(allowed []string, s *subject, setting *setting) truth {
	if slices.ContainsFunc(allowed, func(method string) bool { return setting.router.Route(method, s.Target).Operation == nil }) {
		return no
	}
	lacks := slices.ContainsFunc(s.route.Path.Operations, func(o *contract.Operation) bool {
		return !isImplied(o.Method) && o.Method != contract.AnyMethod && !slices.Contains(allowed, o.Method)
	})
	if lacks && (setting.source.RepeatsDropped && len(allowed) <= 1 || !s.Reply.HeadersState.Complete()) {
		return unknown
	}
	return known(!lacks)
}

// hardeningProbe lists the usual hardening headers that a reply lacks.
func hardeningProbe(*setting) ([]column, func(*subject)) {
	var missing string
	return []column{
			text("missing_hardening", "The hardening headers that the reply lacks, or unknown.", &missing),
		}, func(s *subject) {
			missing = ""
			headers := s.Reply.Headers
			lacks := func(name string) {
				if missing != "" {
					name = missing + " and " + name
				}
				missing = name
			}
			if !bytes.Contains(bytes.ToLower(headers.Get("X-Content-Type-Options")), []byte("nosniff")) {
				lacks("X-Content-Type-Options: nosniff")
			}
			if strings.HasPrefix(s.Origin, "https:") && len(headers.Get("Strict-Transport-Security")) == 0 {
				lacks("Strict-Transport-Security")
			}
			isPage := httptext.Essence(string(headers.Get("Content-Type"))) == "text/html"
			if isPage && len(headers.Get("Content-Security-Policy")) == 0 {
				lacks("Content-Security-Policy")
			}
			if missing != "" && !s.Reply.HeadersState.Complete() {
				missing = "unknown"
			}
		}
}
