package report

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// shared returns a masked copy of x, and the mask for sentences about it.
func shared(x *run.Exchange, schemes []mask.Scheme) (*run.Exchange, func(string) string) {
	masked := *x
	mask.Share(&masked, schemes...)
	return &masked, mask.ShareAbout(x, schemes...)
}

// shareDetails masks lines of the form "POINTER: expected A, found B". B is a piece of the reply, cut
// anywhere and away from its name, so no mask can judge it by itself: it is shown only if it is still
// in the masked reply.
func shareDetails(details []string, masked *run.Exchange, share func(string) string) []string {
	return each(details, func(detail string) string {
		place, found, quotes := strings.Cut(detail, ", found ")
		if !quotes || found == "" || unicode.IsLower(rune(found[0])) { // such as "an object"
			return share(detail)
		}
		piece := strings.TrimSuffix(found, "…")
		if quoted, err := strconv.QuotedPrefix(found); err == nil && strings.HasPrefix(found[len(quoted):], " at byte ") {
			piece, _ = strconv.Unquote(quoted)
			piece = strings.TrimSuffix(piece, "…")
		}
		// A number may be a length, which no body has, so it goes by the name that it is under, unless
		// it is long enough to be one that the mask has taken.
		isNumber := strings.IndexByte("-0123456789", found[0]) >= 0 && (len(piece) < 4 || masked.Reply.BodyState != run.Lossy)
		pointer, _, _ := strings.Cut(place, ": expected ")
		if slices.ContainsFunc(strings.Split(pointer, "/"), mask.NamesSecret) || !isNumber && !bytes.Contains(masked.Reply.Body, []byte(piece)) {
			found = "a value that is not shown"
		}
		return share(place + ", found " + found)
	})
}

func shareTexts(texts []string) []string { return each(texts, mask.ShareText) }

// ShareLabels masks a run's labels. It shows the mask each value behind its key, which may be what marks it as secret.
func ShareLabels(values map[string]string) map[string]string {
	shared := make(map[string]string, len(values))
	for key, value := range values {
		prefix := "?" + key + "="
		masked, found := strings.CutPrefix(mask.ShareText(prefix+value), prefix)
		if shared[key] = masked; !found {
			shared[key] = mask.ShareText(value)
		}
	}
	return shared
}

// shareSettings masks addresses alone: the mask would take a hash among the settings for a token.
func shareSettings(settings map[string]string) map[string]string {
	shared := make(map[string]string, len(settings))
	for key, value := range settings {
		if shared[key] = value; strings.Contains(value, "://") {
			shared[key] = mask.ShareText(value)
		}
	}
	return shared
}

func shareRequests(requests []RequestCount) []RequestCount {
	shared := []RequestCount{}
	for _, request := range head(requests, commonestListed) {
		shared = append(shared, RequestCount{request.Method, mask.ShareText(request.Path), request.Count})
	}
	return shared
}
