package usage

import (
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// Route is an operation that the API served and the document lacks.
type Route struct {
	Method string
	// Template has {id} for each identifier, or the document's name for it where the document has the path so far.
	Template string
	// Outside means that the path is not below the base path, and that Template is all of it.
	Outside bool
	Count
}

// segment is a node in the tree of the paths that were served. The document's paths are in it too, since they show
// where identifiers go and what they are called.
type segment struct {
	words map[string]*segment
	// identifier is what follows any identifier. Its name is as the document writes it, such as {petId}.
	identifier *segment
	name       string
	// values are the words that turned out to be identifiers. takesAny means that they were too many to keep.
	values   map[string]bool
	takesAny bool

	inDocument    bool
	documentWords int
	byMethod      map[string]*served
}

// served is the traffic of one Route.
type served struct {
	Count
	// members are the names at the top of its first reply that was an object.
	members string
}

const (
	// mostWords is more than any API has routes at one place, so beyond it they are identifiers.
	mostWords = 200
	// leastAlike is how many words must lead to the same operations and replies to be taken for identifiers.
	leastAlike   = 3
	mostSegments = 32
)

func (s *segment) word(text string) *segment {
	if s.words == nil {
		s.words = map[string]*segment{}
	}
	if s.words[text] == nil {
		s.words[strings.Clone(text)] = &segment{}
	}
	return s.words[text]
}

func (s *segment) anyIdentifier() *segment {
	if s.identifier == nil {
		s.identifier = &segment{name: httptext.FoldedSegment}
	}
	return s.identifier
}

func segmentsOf(path string) []string { return strings.Split(strings.TrimPrefix(path, "/"), "/") }

func (s *segment) addTemplate(template string) {
	for _, text := range segmentsOf(httptext.Path(template)) {
		if !strings.Contains(text, "{") {
			if !s.word(text).inDocument {
				s.documentWords++
			}
			s = s.word(text)
			s.inDocument = true
			continue
		}
		s = s.anyIdentifier()
		isWhole := strings.HasPrefix(text, "{") && strings.Index(text, "}") == len(text)-1
		if isWhole && !s.inDocument {
			s.name = text
		}
		s.inDocument = true
	}
}

// find returns the node of a path below s, or nil if there is no more room.
func (t *Tally) find(s *segment, path string, x *run.Exchange) *segment {
	texts := segmentsOf(path)
	if len(texts) > mostSegments {
		return nil
	}
	echoed := echoedSegments(texts, x.Reply.Body)
	for i, text := range texts {
		next, decoded := s.words[text], httptext.Decoded(text)
		if echoed[i] && (next == nil || !next.inDocument) {
			s.fold(text)
			next = nil
		}
		// A POST to /projects/import is an operation of its own, though the document has /projects/{id}.
		isVerb := x.Method == "POST" && i == len(texts)-1 && !t.identifiers[decoded]
		isParameter := i > 0 && s.identifier != nil && s.identifier.inDocument && !isVerb
		switch {
		case next != nil:
			s = next
		case text != "" && (isParameter || s.takesAny || s.values[text] || looksLikeValue(decoded, texts[:i])):
			s = s.anyIdentifier()
		case s.isFull():
			s.foldAll()
			s = s.anyIdentifier()
		case t.left.take():
			s = s.word(text)
		default:
			return nil
		}
	}
	return s
}

// isFull reports whether there are too many words that the document does not have.
func (s *segment) isFull() bool { return len(s.words)-s.documentWords >= mostWords }

// fold takes a word for an identifier from now on, and moves what was below it.
func (s *segment) fold(text string) {
	if s.values == nil {
		s.values = map[string]bool{}
	}
	if len(s.values) < mostWords {
		s.values[strings.Clone(text)] = true
	} else {
		s.takesAny = true
	}
	if below := s.words[text]; below != nil && !below.inDocument {
		delete(s.words, text)
		s.anyIdentifier().merge(below)
	}
}

func (s *segment) foldAll() {
	for _, text := range slices.Sorted(maps.Keys(s.words)) {
		s.fold(text)
	}
	s.takesAny = true
}

func (s *segment) merge(other *segment) {
	for text, below := range other.words {
		s.word(text).merge(below)
	}
	if other.identifier != nil {
		s.anyIdentifier().merge(other.identifier)
	}
	for _, text := range slices.Sorted(maps.Keys(other.values)) {
		s.fold(text)
	}
	if s.isFull() || s.takesAny || other.takesAny {
		s.foldAll()
	}
	for method, from := range other.byMethod {
		into := s.served(method)
		into.merge(from.Count)
		into.members = max(into.members, from.members)
	}
}

func (s *segment) served(method string) *served {
	if s.byMethod == nil {
		s.byMethod = map[string]*served{}
	}
	if s.byMethod[method] == nil {
		s.byMethod[method] = &served{}
	}
	return s.byMethod[method]
}

// routes appends what was served at and below a segment, in order.
func (s *segment) routes(list []Route, template string, outside bool) []Route {
	for _, method := range slices.Sorted(maps.Keys(s.byMethod)) {
		list = append(list, Route{method, template, outside, s.byMethod[method].Count})
	}
	for _, text := range slices.Sorted(maps.Keys(s.words)) {
		list = s.words[text].routes(list, template+"/"+text, outside)
	}
	if s.identifier != nil {
		list = s.identifier.routes(list, template+"/"+s.identifier.name, outside)
	}
	return list
}

// isAPICall tells an operation from what a server answers by itself, and from the pages and assets of a web site.
func isAPICall(x *run.Exchange, path *contract.Path) bool {
	followsGet := x.Method == "HEAD" && path != nil && path.Operation("GET") != nil
	if x.Method == "OPTIONS" || x.Method == "TRACE" || followsGet {
		return false
	}
	if !x.Succeeded() || !strings.HasPrefix(x.Target, "/") || len(x.Method) > longestName || isGarbled(x.Method) {
		return false
	}
	essence := httptext.Essence(string(x.Reply.Headers.Get("Content-Type")))
	isAsset := func(word string) bool { return strings.Contains(essence, word) }
	if slices.ContainsFunc([]string{"html", "css", "javascript", "font"}, isAsset) {
		return false
	}
	// An API may serve an avatar, but not under a file's name.
	name := httptext.Path(x.Target)
	return !isAsset("image/") || !strings.Contains(name[strings.LastIndex(name, "/"):], ".")
}
