package mask

import "bytes"

// tag reads XML and HTML from a "<" on: the text of an element with a secret's name, and the value of
// a field such as <input name="csrf" value="...">. Other attributes are assignments like any other.
// It returns how far it has read.
func (r *reader) tag(text []byte, open int) int {
	nameEnd := skip(text, open+1, func(c byte) bool { return isWord(c) || c == ':' })
	closing := until(text, nameEnd, "<>")
	if nameEnd == open+1 || !standsAt(text, closing, ">") {
		return open
	}
	name := text[open+1 : nameEnd]
	name = name[bytes.LastIndexByte(name, ':')+1:]
	r.meet(name)
	r.field(text[:closing], nameEnd)
	if m := r.member(name); m.inBody != ordinary && text[closing-1] != '/' {
		return r.element(text, closing+1, m)
	}
	return closing
}

func (r *reader) element(text []byte, start int, m meaning) int {
	const cdata = "<![CDATA["
	end := untilText(text, start, "<")
	at := span{start, end}.trimmed(text)
	switch {
	case at.start == at.end && standsAt(text, end, cdata):
		at.start = end + len(cdata)
		at.end = untilText(text, at.start, "]]>")
		r.named(m, at, at.of(text), false)
	case standsAt(text, end, "</") || end == len(text):
		r.named(m, at, entities.decode(at.of(text)), false)
	}
	return at.end
}

// field reads the attributes from start to the end of the text.
func (r *reader) field(text []byte, start int) {
	m := r.member(attribute(text, start, "name=").of(text))
	if m.inBody == ordinary {
		return
	}
	for _, holder := range [...]string{"value=", "content="} {
		at := attribute(text, start, holder)
		r.named(m, at, entities.decode(at.of(text)), false)
	}
}

// attribute finds what is between the quotes after an opening such as "name=".
func attribute(text []byte, start int, opening string) span {
	quote := untilText(text, start, opening) + len(opening)
	if quote >= len(text) || !isQuote(text[quote]) {
		return span{}
	}
	return quoted(text, quote)
}
