package usage

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// looksLikeValue goes by a segment's look. One as short as s3 or p1 may be either, and is a value only in a collection.
func looksLikeValue(text string, before []string) bool {
	if len(text) == 2 && unicode.IsLetter(rune(text[0])) && (len(before) == 0 || !isCollection(before[len(before)-1])) {
		return false
	}
	// A client sends :name where it failed to fill in a variable.
	return strings.HasPrefix(text, ":") || httptext.IsIdentifier(text) || IsSecret(text)
}

// isCollection takes a word in the plural for one.
func isCollection(word string) bool { return strings.HasSuffix(word, "s") }

// echoReach is how much of a reply is searched for its path's segments. What names a thing comes early.
const echoReach = 2048

// sortNames are members that say what sort of thing a reply is, or what was done to it, as a route's words do too.
var sortNames = []string{"type", "kind", "object", "status", "state", "action", "version", "apiVersion"}

// echoedSegments marks those that a reply gives back, as {"login": "alice"} does for /users/alice. Below the top of
// the reply there is more chance in that, so there it counts only for a segment that follows a collection.
func echoedSegments(texts []string, reply []byte) []bool {
	echoed := make([]bool, len(texts))
	if !httptext.MayBeJSON(reply) {
		return echoed
	}
	for scalar := range httptext.JSONScalars(reply[:min(len(reply), echoReach)]) {
		if scalar.IsName || scalar.Name == nil || scalar.Listed {
			continue
		}
		value := reply[scalar.Start:scalar.End]
		i := slices.IndexFunc(texts, func(text string) bool { return text == string(value) })
		if i > 0 && len(value) > 0 && !slices.Contains(sortNames, string(scalar.Name)) {
			echoed[i] = echoed[i] || scalar.Depth == 1 || isCollection(texts[i-1])
		}
	}
	return echoed
}

func (s *served) noteReply(x *run.Exchange) {
	if s.members != "" {
		return
	}
	var names []string
	kind := httptext.JSONChildren(x.Reply.Body, func(name, _ []byte) { names = append(names, string(name)) })
	if kind == httptext.JSONObject {
		slices.Sort(names)
		s.members = strings.Join(names[:min(len(names), mostRare)], " ")
	}
}

// foldAlike takes sibling words for identifiers if the same routes are below each, as with /users/ann/posts,
// /users/bob/posts and /users/eve/posts. That holds only below a collection.
func (s *segment) foldAlike(inCollection bool) {
	alike := map[string][]string{}
	for _, text := range slices.Sorted(maps.Keys(s.words)) {
		below := s.words[text]
		below.foldAlike(isCollection(text))
		if inCollection && !below.inDocument && !isCollection(text) {
			alike[below.likeness()] = append(alike[below.likeness()], text)
		}
	}
	for _, likeness := range slices.Sorted(maps.Keys(alike)) {
		leadsOn := s.words[alike[likeness][0]].words != nil
		isLikeIdentifier := leadsOn && s.identifier != nil && s.identifier.likeness() == likeness
		if likeness != "" && (len(alike[likeness]) >= leastAlike || isLikeIdentifier) {
			for _, text := range alike[likeness] {
				s.fold(text)
			}
		}
	}
	if s.identifier != nil {
		s.identifier.foldAlike(false)
	}
}

// likeness describes what is at and below a segment. It is empty where that is too little to go by.
func (s *segment) likeness() string {
	var parts []string
	for text := range s.words {
		parts = append(parts, "/"+text)
	}
	for method, traffic := range s.byMethod {
		// Verbs such as /jobs/start and /jobs/stop are alike too, but they are sent with POST.
		if method == "DELETE" || method != "POST" && traffic.members != "" {
			parts = append(parts, method+" "+traffic.members)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}
