package mask

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/rejudge/rejudge/capture/run"
)

type syntax uint8

const (
	originSyntax syntax = iota
	targetSyntax
	headerSyntax
	bodySyntax
	// noteSyntax is that of what the recording says about an exchange: a sentence, or a JSON object.
	noteSyntax
)

// field is one text of an exchange. One of bytes, string and message points to where it is kept.
type field struct {
	syntax    syntax
	text      []byte
	inRequest bool
	bytes     *[]byte
	string    *string
	// message is set for a body, and state is what its BodyState is once it is decoded.
	message *run.Message
	state   run.State
	// charset is nil unless text was decoded from it.
	charset encoding.Encoding
	// places are what the reader found in it.
	places []place
}

// appendFields lists the texts of an exchange that are not empty, those of the request first.
func appendFields(fields []field, x *run.Exchange) []field {
	addString := func(s syntax, text *string, inRequest bool) {
		if *text != "" {
			fields = append(fields, field{syntax: s, text: []byte(*text), inRequest: inRequest, string: text})
		}
	}
	addString(originSyntax, &x.Origin, true)
	addString(targetSyntax, &x.Target, true)
	for _, message := range [...]*run.Message{&x.Request, &x.Reply} {
		inRequest := message == &x.Request
		for _, list := range [...]*run.Headers{&message.Headers, &message.Trailers} {
			if len(*list) > 0 {
				fields = append(fields, field{syntax: headerSyntax, text: *list, inRequest: inRequest, bytes: (*[]byte)(list)})
			}
		}
		if len(message.Body) > 0 {
			fields = append(fields, bodyField(message, inRequest))
		}
	}
	for _, note := range [...]*string{&x.StatusText, &x.Reason, &x.Mutation, &x.Series, &x.Labels} {
		addString(noteSyntax, note, false)
	}
	return fields
}

// mask masks the secrets of x and their echoes.
func (m *Masker) mask(x *run.Exchange, guesses bool) {
	who := m.learnFrom(x, guesses)
	x.Caller = who.name(x)
	m.own.catchUp()
	m.known.keepUp()
	for i := range m.fields {
		f := &m.fields[i]
		m.replace(f, append(slices.Clip(f.places), m.echoes().in(f)...))
	}
}

// echoes searches for the secrets of the run, and for those of the exchange that was masked last.
func (m *Masker) echoes() search { return search{&m.known, &m.own} }

// learnFrom reads x into m.fields and labels its secrets.
func (m *Masker) learnFrom(x *run.Exchange, guesses bool) (who caller) {
	m.fields = appendFields(m.fields[:0], x)
	m.read(x, guesses)
	m.rememberEveryday()
	m.own = finder{}
	for i := range m.fields {
		f := &m.fields[i]
		for i := range f.places {
			p := &f.places[i]
			p.label = m.label(p.value)
			m.foundUnmasked = m.foundUnmasked || !Holds(p.value)
			if f.inRequest {
				m.noteCaller(&who, *p)
			}
			m.lookFor(*p, f.inRequest, x.Status)
		}
	}
	m.rememberSegments()
	return who
}

// read fills in the places of each field.
func (m *Masker) read(x *run.Exchange, guesses bool) {
	r := &m.reader
	*r = reader{
		schemes: m.options.Schemes, guesses: guesses,
		places: r.places[:0], names: r.names[:0], values: r.values[:0], segments: r.segments[:0],
	}
	var declared Declared
	if m.options.Declared != nil {
		declared = m.options.Declared(x.Method, x.Target)
	}
	for i := range m.fields {
		f := &m.fields[i]
		r.inRequest = f.inRequest
		r.inRefusal = !f.inRequest && x.Status/100 == 4
		r.passwords = declared.InReply
		if f.inRequest {
			r.passwords = declared.InRequest
		}
		known := len(r.places)
		switch f.syntax {
		case originSyntax:
			r.url(f.text)
		case targetSyntax:
			r.target(f.text, declared.InPath)
		case headerSyntax:
			r.headers(f.text)
		case bodySyntax:
			r.body(f.text, f.message.Headers)
		case noteSyntax:
			r.any(f.text)
		}
		f.places = r.places[known:]
	}
}

// lookFor begins the search for the echoes of a secret, in the whole run or only in its own exchange.
func (m *Masker) lookFor(p place, inRequest bool, status int) {
	k := keyOf(p.value)
	if m.known.has(k) && m.known.complete() || !hasEchoes(p) {
		return
	}
	if !m.known.has(k) {
		m.learn(p, inRequest, status)
	}
	if !m.own.has(k) && !m.namesItem(p, inRequest) && !m.isPartOfName(p.value) {
		m.own.add(p.value, p.label)
	}
}

// namesItem finds a password that the run has shown as part of a path, as when a fuzzer gives a user
// its own name as one. With a label for it in this exchange alone, rules would not see which item
// the request wrote.
func (m *Masker) namesItem(p place, inRequest bool) bool {
	return inRequest && p.role == secret && m.segments.has(p.value) && !m.known.has(keyOf(p.value))
}

// isPartOfName reports whether a value is, or is in, a name in the exchange that was read last.
func (m *Masker) isPartOfName(value []byte) bool {
	holdsIt := func(name []byte) bool { return bytes.Contains(name, value) }
	return mayBeName(value) && slices.ContainsFunc(m.reader.names, holdsIt)
}

// replace puts a label in each place. Where places overlap, the one that begins first has the overlap.
func (m *Masker) replace(f *field, places []place) {
	if len(places) == 0 {
		return
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out []byte
	done := 0
	altered := false
	for _, p := range places {
		if p.end <= max(done, p.start) || isMask(p.value) {
			continue
		}
		if out == nil {
			out = make([]byte, 0, len(f.text)+len(places)*len(run.Mask))
		}
		if p.start <= done && done > 0 && p.label == 0 {
			done = p.end
			continue
		}
		out = append(out, f.text[done:max(done, p.start)]...)
		// Digits that followed would read as part of the label, so they are part of the value.
		done = skip(f.text, p.end, isDigit)
		if done > p.end {
			p.label = m.label(slices.Concat(p.value, f.text[p.end:done]))
		}
		if f.syntax == targetSyntax && p.role == secret && !utf8.Valid(p.value) {
			// A numbered label would pass for the sound text that this was not.
			p.label = 0
		}
		if p.number {
			out = append(p.label.append(append(out, '"')), '"')
		} else {
			out = p.label.append(out)
		}
		altered = altered || p.number || !utf8.Valid(p.value)
	}
	if out != nil {
		f.set(append(out, f.text[done:]...), altered)
	}
}

// set stores the masked text.
func (f *field) set(text []byte, altered bool) {
	switch {
	case f.string != nil:
		*f.string = string(text)
	case f.message != nil:
		f.setBody(text, altered)
	default:
		*f.bytes = text
	}
}
