package trigger

import (
	"context"
	"runtime"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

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

// lacks reports whether no other exchange than the one at hand showed a thing. A success always shows what it names,
// and if that counted, every failure on a fresh identifier would seem to be explained.
func (e *existing) lacks(collection, id string, seq int64) bool {
	shower := e.shownBy[thing(collection, id)]
	return e.shownBy != nil && (shower == 0 || shower == seq)
}

func findExisting(ctx context.Context, r *run.Run, collections map[string]bool) (*existing, error) {
	e := &existing{collections: collections, shownBy: map[uint64]int64{}}
	if len(collections) == 0 {
		return e, nil
	}
	for parts, err := range r.Parts("seq", "target", "status", "request_body", "response_headers", "response_body") {
		if err != nil {
			return nil, err
		}
		var readers errgroup.Group
		readers.SetLimit(runtime.GOMAXPROCS(0))
		for _, part := range parts {
			readers.Go(func() error { return e.read(ctx, part) })
		}
		if err := readers.Wait(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *existing) read(ctx context.Context, part run.Part) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var things []uint64
	for x, err := range part.All() {
		if err != nil {
			return err
		}
		if x.Status/100 == 2 {
			things = e.appendShown(things[:0], x)
			e.note(things, x.Seq)
		}
	}
	return nil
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

// ownNames are the members by which a reply usually identifies the thing that it is about.
var ownNames = map[string]bool{
	"id": true, "_id": true, "ID": true, "uid": true, "uuid": true, "key": true, "number": true, "index": true,
	"name": true, "slug": true, "login": true, "username": true, "code": true, "sku": true,
}

func (e *existing) appendShown(things []uint64, x *run.Exchange) []uint64 {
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
			case ownNames[string(s.Name)]:
				show(last, string(s.Text(body)))
			case referredTo(string(s.Name)) != "":
				show(referredTo(string(s.Name)), string(s.Text(body)))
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
