package facts

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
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

type stepFacts struct {
	step                         step
	resource                     string
	address, body, etag, ifMatch int64
	maybeRedirected              truth
}

// stepProbe says what each step of a sequence is about. Hashes keep the ordered view narrow.
func stepProbe(setting *setting) ([]column, func(*subject)) {
	var f stepFacts
	var p places
	return []column{
			text("step", "The part that the exchange can play in a sequence: read, write, pending (a write that may take effect later) or refused.", (*string)(&f.step)),
			text("resource", "For a step, its path in a form that is the same for every spelling.", &f.resource),
			integer("address_key", "For a step, a 2xx, a 401 or a 403, a hash of its origin, path, query, language and tenant. A dry run has one of its own.", &f.address),
			integer("body_key", "For a PUT, a hash of the request's body.", &f.body),
			integer("etag_key", "For a step, a hash of the reply's ETag.", &f.etag),
			integer("if_match_key", "For a write, the same hash of the one tag in its If-Match.", &f.ifMatch),
			flag("maybe_redirected", "Whether a step got a page of HTML from a client that hides redirects.", &f.maybeRedirected),
		}, func(s *subject) {
			s.step = stepOf(s.Exchange)
			f = stepFacts{step: s.step}
			if s.step == "" {
				if s.Status/100 == 2 || s.Status == 401 || s.Status == 403 {
					f.address = p.address(s, s.Target)
				}
				return
			}
			f.resource = p.resource(touched(s))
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
	buffer []byte
}

const (
	// maxParents is how many of the paths above a resource are watched for writes, from the top.
	maxParents = 32
	// maxRemembered bounds each of a worker's tables of what it has seen.
	maxRemembered = 1 << 12
)

// resource takes spellings for the same if a server might: a write under any of them spoils a sequence.
func (p *places) resource(path string) string {
	plain := p.buffer[:0]
	for segment := range strings.SplitSeq(path, "/") {
		if segment == "" {
			continue
		}
		segment = cmp.Or(strings.TrimLeft(strings.TrimSuffix(segment, ".json"), "0"), "0")
		plain = httptext.AppendDecoded(append(plain, '/'), segment)
	}
	p.buffer = plain
	return cmp.Or(strings.ToLower(readable(string(plain))), "/")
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
