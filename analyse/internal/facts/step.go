package facts

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/analyse/internal/resource"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// step is the part that an exchange can play in a sequence. Most play none.
type step string

const (
	// reading shows what is at an address, or that nothing is.
	reading step = "read"
	// writing may have changed something by the time of its reply.
	writing step = "write"
	// pending may change something even after its reply, or after the client gave up.
	pending step = "pending"
	// refused is a write to an item that should have changed nothing.
	refused step = "refused"
)

func stepOf(x *subject) step {
	answered := x.Outcome == run.Answered
	isAbsent := x.Status == 404 || x.Status == 410
	switch x.Method {
	case "GET":
		shows := x.Succeeded() && x.Status != 202 && x.Status != 206
		fails := isAbsent || x.Status == 405 || x.Status/100 == 5
		if (shows || fails) && answered && !fromCache(x.Reply.Headers) {
			return reading
		}
		return ""
	case "HEAD", "OPTIONS", "TRACE", "QUERY":
		return ""
	}
	switch {
	case isAbsent && x.Method == "DELETE" && answered:
		return reading
	case x.action == resource.Create && isSearch(x.path):
		return ""
	case x.Status/100 == 4 && answered && x.isAboutOneItem():
		return refused
	case x.Status/100 == 4, x.Ending == run.Refused, x.Ending == run.Unreachable, x.TimedOut == run.ForConnection:
		return ""
	case x.Status < 200, x.Status == 202, x.Status == 502, x.Status == 504:
		return pending
	}
	return writing
}

// isSearch finds a POST that only asks.
func isSearch(path string) bool {
	return slices.Contains([]string{"search", "filter", "query", "count", "list", "paginate"}, lastSegment(path))
}

// fromCache finds a copy that may be older than the last write. Some caches put "Age: 0" on all that passes.
func fromCache(h run.Headers) bool {
	age := h.Get("Age")
	return age != nil && (len(bytes.TrimLeft(age, "0")) > 0 || slices.ContainsFunc([]string{"X-Cache", "X-Cache-Status", "CF-Cache-Status", "Cache-Status"}, func(name string) bool {
		return holdsWord(h.Get(name), "hit")
	}))
}

type stepFacts struct {
	step                                 step
	address, manner, body, etag, ifMatch int64
	maybeRedirected                      truth
}

// stepProbe says what part an exchange can play in a sequence. Hashes keep the ordered view narrow.
func stepProbe(setting *setting) ([]column, func(*subject)) {
	var f stepFacts
	var p places
	columns := []column{
		text("step", "The part that the exchange can play in a sequence: read, write, "+
			"pending (a write that may take effect later) or refused.", (*string)(&f.step)),
		integer("address_key", "For a step, a 2xx, a 401 or a 403, a hash of its origin, path, query, language and "+
			"tenant. A dry run has one of its own.", &f.address),
		integer("manner_key", "For a step, the same without the path and, for a write, "+
			"without the query's values.", &f.manner),
		integer("body_key", "For a PUT, a hash of the request's body.", &f.body),
		integer("etag_key", "For a step, a hash of the reply's ETag.", &f.etag),
		integer("if_match_key", "For a write, the same hash of the one tag in its If-Match.", &f.ifMatch),
		flag("maybe_redirected", "Whether a step got a page of HTML from a client that hides redirects.", &f.maybeRedirected),
	}
	return columns, func(s *subject) {
		s.locate(setting)
		s.step = stepOf(s)
		f = stepFacts{step: s.step}
		if s.step == "" && !s.Succeeded() && s.Status != 401 && s.Status != 403 {
			return
		}
		s.audience = audienceOf(s.Exchange)
		if s.step == "" {
			f.address = p.address(s, s.Target)
			return
		}
		f.address, f.manner = p.addressAndManner(s, s.Target)
		if standsApart(s) {
			f.address = key(binary.AppendVarint(p.buffer[:0], s.Seq))
			f.manner = f.address
		}
		if !s.Succeeded() {
			return
		}
		f.etag = tagKey(s.Reply.Headers.Get("ETag"))
		if setting.source.RedirectsHidden {
			f.maybeRedirected = known(httptext.Essence(string(s.Reply.Headers.Get("Content-Type"))) == "text/html")
		}
		if s.step == writing {
			f.ifMatch = tagKey(s.Request.Headers.Get("If-Match"))
		}
		if s.Method == "PUT" && s.Request.BodyState.Complete() {
			f.body = key(s.Request.Body)
		}
	}
}

// unknownCollection serves a collection of which the survey saw nothing.
var unknownCollection = &resource.Collection{}

// locate finds the collection that the exchange is about.
func (s *subject) locate(setting *setting) {
	s.site = setting.siteOf(s)
	s.action, s.itemSite = s.site.action(s.Method)
	s.collection = cmp.Or(setting.collections[s.itemSite.template], unknownCollection)
}

// isAboutOneItem reports whether a write says which item it is for, whatever comes of it.
func (s *subject) isAboutOneItem() bool {
	return s.action != "" && (s.action != resource.Create || s.collection.ClientsName())
}

// itemName is the last segment of the path, if that may name an item.
func (s *subject) itemName() string {
	if s.site.namesItem == no {
		return ""
	}
	return httptext.Decoded(strings.TrimSuffix(lastSegment(s.path), ".json"))
}

func key(text []byte) int64 { return int64(xxh3.Hash(text)) }

// standsApart finds a request that may not be about what its address names: a dry run, a DELETE
// whose body says what to delete, and a path with a mask that hides which one it is. So does a path
// with parents that are not watched.
func standsApart(s *subject) bool {
	if s.step != reading {
		query := strings.ToLower(s.Target[len(s.path):])
		for _, word := range [...]string{"dry", "validate", "simulat", "preview", "noop"} {
			if strings.Contains(query, word) {
				return true
			}
		}
	}
	return s.Method == "DELETE" && (len(bytes.Trim(s.Request.Body, "{} \r\n")) > 0 || s.Request.FullLength > 0) || mask.Blurs(s.path) ||
		strings.Count(s.path, "/") > maxParents
}

// tagKey is 0 unless the header holds one tag. A server that compresses may weaken the tag, or add
// the coding to it, with no change to the resource.
func tagKey(header []byte) int64 {
	tag := bytes.Trim(bytes.TrimPrefix(header, []byte("W/")), `"`)
	if len(tag) == 0 || string(tag) == "*" || bytes.IndexByte(tag, '"') >= 0 || mask.Blurs(tag) {
		return 0
	}
	for _, coding := range [...]string{"-gzip", "-br", "-zstd"} {
		tag = bytes.TrimSuffix(tag, []byte(coding))
	}
	return key(tag)
}

// maxParents is how many of the paths above a resource are watched for writes, from the top.
const maxParents = 32

// holdsWord reports whether text has one of the words, which are in lower case, in any case.
func holdsWord[T ~string | ~[]byte](text T, words ...string) bool {
	for _, word := range words {
		for i := 0; i+len(word) <= len(text); i++ {
			if text[i]|0x20 == word[0] && run.SameName([]byte(text[i:i+len(word)]), word) {
				return true
			}
		}
	}
	return false
}
