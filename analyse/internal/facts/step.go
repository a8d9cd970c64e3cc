package facts

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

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
	// refused is a PUT or PATCH that should have changed nothing.
	refused step = "refused"
)

func stepOf(x *run.Exchange) step {
	answered := x.Outcome == run.Answered
	switch x.Method {
	case "GET":
		shows := x.Status/100 == 2 && x.Status != 202 && x.Status != 206 || x.Status == 404 || x.Status == 405 || x.Status/100 == 5
		if shows && answered && !fromCache(x.Reply.Headers) {
			return reading
		}
		return ""
	case "HEAD", "OPTIONS", "TRACE", "QUERY":
		return ""
	}
	switch {
	case x.Status == 404 && x.Method == "DELETE" && answered:
		return reading
	case x.Status/100 == 4 && replaces(x.Method) && answered:
		return refused
	case x.Status/100 == 4, x.Ending == run.Refused, x.Ending == run.Unreachable, x.TimedOut == run.ForConnection:
		return ""
	case x.Status < 200, x.Status == 202, x.Status == 502, x.Status == 504:
		return pending
	}
	return writing
}

// fromCache finds a copy that may be older than the last write. Some caches put "Age: 0" on all that passes.
func fromCache(h run.Headers) bool {
	age := h.Get("Age")
	return age != nil && (len(bytes.TrimLeft(age, "0")) > 0 || slices.ContainsFunc([]string{"X-Cache", "X-Cache-Status", "CF-Cache-Status", "Cache-Status"}, func(name string) bool {
		return holdsWord(h.Get(name), "hit")
	}))
}

// touched is the path that a step bears on. A write to /pets/bulk-delete bears on all of /pets.
func touched(s *subject) string {
	// The last segment of any other may be an identifier, such as the name of a branch.
	if s.Method == "POST" || s.Method == "DELETE" && s.step != reading && s.operation != nil && lastParameter(s.operation.Template) == "" {
		path := strings.TrimSuffix(s.path, "/")
		if at := strings.LastIndexByte(path, '/'); at >= 0 && (holdsWord(path[at:], "delete", "remove", "purge") || path[at:] == "/bulk" || path[at:] == "/batch") {
			return path[:at]
		}
	}
	return s.path
}

func replaces(method string) bool { return method == "PUT" || method == "PATCH" }

// stepProbe says what each step of a sequence is about. Hashes keep the ordered view narrow.
func stepProbe(setting *setting) ([]column, func(*subject)) {
	var (
		f struct {
			step                                   step
			resource, address, body, etag, ifMatch int64
			parents                                string
			maybeRedirected                        truth
		}
		p = places{parents: map[int64]string{}}
	)
	return []column{
			text("step", "The part that the exchange can play in a sequence: read, write, pending (a write that may take effect later) or refused.", (*string)(&f.step)),
			integer("resource_key", "For a step, a hash that is the same for every spelling of its path.", &f.resource),
			text("parent_keys", "The resource_key of each path above it, joined by commas.", &f.parents),
			integer("address_key", "For a step, a 2xx, a 401 or a 403, a hash of its origin, path, query, language and tenant. A dry run has one of its own.", &f.address),
			integer("body_key", "For a PUT, a hash of the request's body.", &f.body),
			integer("etag_key", "For a step, a hash of the reply's ETag.", &f.etag),
			integer("if_match_key", "For a write, the same hash of the one tag in its If-Match.", &f.ifMatch),
			flag("maybe_redirected", "Whether a step got a page of HTML from a client that hides redirects.", &f.maybeRedirected),
		}, func(s *subject) {
			s.step = stepOf(s.Exchange)
			f.step, f.resource, f.address, f.body, f.etag, f.ifMatch, f.parents, f.maybeRedirected = s.step, 0, 0, 0, 0, 0, "", unknown
			if s.step == "" {
				if s.Status/100 == 2 || s.Status == 401 || s.Status == 403 {
					f.address = p.address(s, s.Target)
				}
				return
			}
			f.resource, f.parents = p.resource(touched(s))
			if f.address = p.address(s, s.Target); standsApart(s) {
				f.address = key(binary.AppendVarint(p.buffer[:0], s.Seq))
			}
			if s.Status/100 != 2 {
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

// key is a positive, odd hash, so that SQL can give other meanings to its negative and to the number before it.
func key(text []byte) int64 { return int64(xxh3.Hash(text)>>1 | 1) }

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
	return s.Method == "DELETE" && (len(bytes.Trim(s.Request.Body, "{} \r\n")) > 0 || s.Request.FullLength > 0) || mask.Holds(s.path) ||
		strings.Count(s.path, "/") > maxParents
}

// tagKey is 0 unless the header holds one tag. A server that compresses may weaken the tag, or add
// the coding to it, with no change to the resource.
func tagKey(header []byte) int64 {
	tag := bytes.Trim(bytes.TrimPrefix(header, []byte("W/")), `"`)
	if len(tag) == 0 || string(tag) == "*" || bytes.IndexByte(tag, '"') >= 0 || mask.Holds(tag) {
		return 0
	}
	for _, coding := range [...]string{"-gzip", "-br", "-zstd"} {
		tag = bytes.TrimSuffix(tag, []byte(coding))
	}
	return key(tag)
}

// places hashes paths and addresses.
type places struct {
	buffer  []byte
	parents map[int64]string
}

const (
	// maxParents is how many of the paths above a resource are watched for writes, from the top.
	maxParents = 32
	// maxRemembered bounds each of a worker's tables of what it has seen.
	maxRemembered = 1 << 12
)

// resource takes spellings for the same if a server might: a write under any of them spoils a sequence.
func (p *places) resource(path string) (resource int64, parents string) {
	plain, parentEnd := p.buffer[:0], -1
	for segment := range strings.SplitSeq(path, "/") {
		if segment != "" {
			parentEnd = len(plain)
			plain = httptext.AppendDecoded(append(plain, '/'), strings.TrimLeft(strings.TrimSuffix(segment, ".json"), "0"))
		}
	}
	for i, c := range plain {
		if 'A' <= c && c <= 'Z' {
			plain[i] = c | 0x20
		}
	}
	if p.buffer = plain; parentEnd < 0 {
		return key(plain), ""
	}
	parent := key(plain[:parentEnd])
	parents, found := p.parents[parent]
	if !found {
		var keys []string
		for i := 0; i <= parentEnd && len(keys) < maxParents; i++ {
			if plain[i] == '/' {
				keys = append(keys, strconv.FormatInt(key(plain[:i]), 10))
			}
		}
		if len(p.parents) == maxRemembered {
			clear(p.parents)
		}
		parents = strings.Join(keys, ",")
		p.parents[parent] = parents
	}
	return key(plain), parents
}

// address is exact, but for percent-encoding, the order of the query and credentials in it. It takes in the request's
// headers that choose among resources.
func (p *places) address(s *subject, target string) int64 {
	path, query, _ := strings.Cut(target, "?")
	p.buffer = httptext.AppendDecoded(append(p.buffer[:0], s.Origin...), path)
	var parameters int64
	for field := range httptext.Fields(query) {
		if !mask.Holds(field.Value) && !mask.Holds(field.Name) {
			parameters += key([]byte(httptext.Decoded(field.Name + "=" + field.Value)))
		}
	}
	p.buffer = binary.LittleEndian.AppendUint64(p.buffer, uint64(parameters))
	for name, value := range s.Request.Headers.All() {
		if run.SameName(name, "Accept-Language") || holdsWord(name, "tenant") {
			p.buffer = append(append(p.buffer, 1), value...)
		}
	}
	return key(p.buffer)
}
