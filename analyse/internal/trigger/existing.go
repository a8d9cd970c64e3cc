package trigger

import (
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// existing is the things that a run's successes showed to exist, in their paths, their references and their replies.
type existing struct {
	// collections are those that are asked about.
	collections map[string]bool

	mu sync.Mutex
	// shownBy has, by a thing's hash, the one exchange that showed it, or several. It is nil if there were too many.
	shownBy map[uint64]int64
}

const (
	several = -1
	// mostThings keeps memory flat. In a run with more, nothing is said not to exist.
	mostThings = 1 << 20
	// mostOfBody is how much of a body is searched for things.
	mostOfBody = 256 << 10
	// uniqueLength is that from which an identifier is taken to name one thing, in whatever collection it is met.
	uniqueLength = 12
)

func thing(collection, id string) uint64 {
	if len(id) >= uniqueLength {
		collection = anyCollection
	}
	return xxh3.HashStringSeed(id, xxh3.HashString(collection))
}

// reference is a value by which a request names a thing.
type reference struct {
	input *input
	thing uint64
}

func references(values []value) (found []reference) {
	for _, v := range values {
		if v.input.collection != "" && v.text != "" && !v.traits.has(equals) {
			found = append(found, reference{v.input, thing(v.input.collection, v.text)})
		}
	}
	return found
}

// unknown returns a condition for each reference of an exchange to a thing that no other exchange showed. A success
// always shows what it names, and if that counted, every failure on a fresh identifier would seem to be explained.
func (e *existing) unknown(references []reference, seq int64) (met []condition) {
	if e.shownBy == nil {
		return nil
	}
	// Nothing exists under a parent that does not, so in a path only the first such value counts.
	pathIsUnknown := false
	for _, r := range references {
		shower, inPath := e.shownBy[r.thing], strings.HasPrefix(r.input.name, "path.")
		if shower != 0 && shower != seq || inPath && pathIsUnknown {
			continue
		}
		met = append(met, condition{input: r.input.name, trait: unknown})
		pathIsUnknown = pathIsUnknown || inPath
	}
	return met
}

func newExisting(collections map[string]bool) *existing {
	return &existing{collections: collections, shownBy: map[uint64]int64{}}
}

// learn takes any exchange. It is safe for concurrent use.
func (e *existing) learn(x *run.Exchange) {
	if x.Succeeded() && len(e.collections) > 0 {
		e.note(e.shown(x), x.Seq)
	}
}

func (e *existing) note(things []uint64, seq int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.shownBy == nil {
		return
	}
	for _, hash := range things {
		if shower := e.shownBy[hash]; shower == 0 {
			e.shownBy[hash] = seq
		} else if shower != seq {
			e.shownBy[hash] = several
		}
	}
	if len(e.shownBy) > mostThings {
		e.shownBy = nil
	}
}

// isOwnName finds the members by which a reply usually identifies the thing that it is about.
func isOwnName(name []byte) bool {
	switch string(name) {
	case "id", "_id", "ID", "uid", "uuid", "key", "number", "index", "name", "slug", "login", "username", "code", "sku":
		return true
	}
	return false
}

func (e *existing) shown(x *run.Exchange) []uint64 {
	things := make([]uint64, 0, 8)
	show := func(collection, id string) {
		if e.collections[collection] || len(id) >= uniqueLength {
			things = append(things, thing(collection, id))
		}
		if e.collections[anyCollection] {
			things = append(things, thing(anyCollection, id))
		}
	}
	path, query, _ := strings.Cut(x.Target, "?")
	last := showPath(path, show)
	showPath(httptext.Path(string(x.Reply.Headers.Get("Location"))), show)
	for name, id := range httptext.DecodedFields(query) {
		if collection := referredTo(name); collection != "" {
			show(collection, id)
		}
	}
	for _, body := range [][]byte{x.Request.Body, x.Reply.Body} {
		body = body[:min(len(body), mostOfBody)]
		for s := range httptext.JSONScalars(body) {
			switch {
			case s.IsName:
			case isOwnName(s.Name):
				show(last, string(s.Text(body)))
			default:
				if collection := referredTo(string(s.Name)); collection != "" {
					show(collection, string(s.Text(body)))
				}
			}
		}
	}
	return things
}

// showPath shows each segment as a thing of the collection before it, and returns the last as a collection.
func showPath(path string, show func(collection, id string)) string {
	collection := anyCollection
	for segment := range strings.SplitSeq(path, "/") {
		if segment != "" {
			show(collection, httptext.Decoded(segment))
			collection = collectionOf(segment)
		}
	}
	return collection
}
