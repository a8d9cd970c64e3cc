package facts

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// places folds paths and hashes addresses.
type places struct{ buffer []byte }

// resourceOf takes spellings for the same if a server might: a write under any of them spoils a sequence.
// Each file of a folder of cassettes has resources of its own.
func (p *places) resourceOf(s *subject, path string) string {
	plain := p.buffer[:0]
	if s.SourceFile != "" {
		plain = append(append(plain, '/'), httptext.Encoded(s.SourceFile)...)
	}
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

// address is exact, but for percent-encoding, the order of the query and credentials in it.
func (p *places) address(s *subject, target string) int64 {
	address, _ := p.addressAndManner(s, target)
	return address
}

// addressAndManner also returns what is the same for steps that differ only in their item. A write's query often
// holds the item's revision, so its manner takes only the names.
func (p *places) addressAndManner(s *subject, target string) (address, manner int64) {
	path, query, _ := strings.Cut(target, "?")
	var names, fields int64
	for field := range httptext.Fields(query) {
		if mask.Holds(field.Value) || mask.Holds(field.Name) {
			continue
		}
		p.buffer = httptext.AppendDecoded(p.buffer[:0], field.Name)
		names += key(p.buffer)
		p.buffer = httptext.AppendDecoded(append(p.buffer, '='), field.Value)
		fields += key(p.buffer)
	}
	if s.step == reading {
		return p.hash(s, path, fields), p.hash(s, "", fields)
	}
	return p.hash(s, path, fields), p.hash(s, "", names)
}

func (p *places) hash(s *subject, path string, parameters int64) int64 {
	p.buffer = append(p.buffer[:0], s.SourceFile...)
	p.buffer = httptext.AppendDecoded(append(p.buffer, s.Origin...), path)
	p.buffer = binary.LittleEndian.AppendUint64(p.buffer, uint64(parameters))
	p.buffer = binary.LittleEndian.AppendUint64(p.buffer, uint64(s.audience))
	return key(p.buffer)
}

// audienceOf hashes the request's language and tenant.
func audienceOf(x *run.Exchange) (audience int64) {
	for name, value := range x.Request.Headers.All() {
		if run.SameName(name, "Accept-Language") || holdsWord(name, "tenant", "namespace") {
			audience += key(value)
		}
	}
	return audience
}
