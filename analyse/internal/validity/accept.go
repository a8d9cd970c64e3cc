package validity

import (
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// AcceptsDeclared reports whether a request's Accept header lets the operation answer in one of the
// media types that it declares for success. If it declares none, only a request that takes
// anything does.
func AcceptsDeclared(o *contract.Operation, headers run.Headers) bool {
	var ranges []string
	for name, value := range headers.All() {
		if run.SameName(name, "Accept") {
			ranges = append(ranges, strings.Split(string(value), ",")...)
		}
	}
	if ranges == nil {
		return true
	}
	declared := false
	for _, response := range o.Responses {
		if response.Status[0] != '2' && response.Status != "default" {
			continue
		}
		for _, media := range response.Content {
			if declared = true; accepts(ranges, media.Type) {
				return true
			}
		}
	}
	return !declared && accepts(ranges, "*/*")
}

// accepts goes by the most specific range that covers the type, as RFC 9110 does. A range with a
// parameter other than q asks for something that the document does not promise.
func accepts(ranges []string, mediaType string) bool {
	kind, _, _ := strings.Cut(mediaType, "/")
	for _, covering := range [...]string{mediaType, kind + "/*", "*/*"} {
		for _, r := range ranges {
			_, parameter, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(r, " ", "")), ";")
			weight, weighted := strings.CutPrefix(parameter, "q=")
			if httptext.Essence(r) == covering && (parameter == "" || weighted) {
				return !weighted || strings.Trim(weight, "0.") != ""
			}
		}
	}
	return false
}
