package mask

import (
	"bytes"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// Quoter masks what quotes the exchanges of a run that was not sealed, and leaves the exchanges as
// they are. Each goroutine needs its own.
type Quoter struct {
	// studied is only read, and reading numbers nothing.
	studied, reading *Masker
	// held are the secrets in the exchange at hand, each with its value as it is written there.
	held   []place
	echoes finder
	// byName is set by a secret that is masked only under its name.
	byName bool
}

// FoundAny reports whether Study found a secret that is not masked.
func (m *Masker) FoundAny() bool { return m.foundUnmasked || m.known.hasAny() }

// Quoter returns one for the run that m has studied. Show m no exchange while it is in use.
func (m *Masker) Quoter() *Quoter { return &Quoter{studied: m, reading: newUnnumbered(m.options)} }

// Quotations masks, in place, a few texts that quote an exchange of the run that m has studied.
func (m *Masker) Quotations(x *run.Exchange, texts []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	q := m.Quoter()
	q.About(x)
	for i, text := range texts {
		texts[i] = q.Text(text)
	}
}

// About makes x the exchange that is quoted from now on.
func (q *Quoter) About(x *run.Exchange) {
	r := q.reading
	r.fields = appendFields(r.fields[:0], x)
	r.read(x, false)
	q.held = q.held[:0]
	q.byName = false
	q.echoes = finder{}
	for i := range r.fields {
		f := &r.fields[i]
		for _, p := range f.places {
			p.label = q.studied.labels[keyOf(p.value)]
			switch {
			case !hasEchoes(p):
			case r.isPartOfName(p.value) || q.studied.namesItem(p, f.inRequest):
				q.byName = true
			default:
				q.hold(p, f.text)
			}
		}
		for _, p := range (search{&q.studied.known}).in(f) {
			q.hold(p, f.text)
		}
	}
	q.echoes.catchUp()
}

// hold also looks for a secret as the name of an item, which is in lower case and begins after the last slash.
func (q *Quoter) hold(p place, text []byte) {
	lower := bytes.ToLower(p.value)
	for _, spelling := range [...][]byte{p.value, lower, lower[bytes.LastIndexByte(lower, '/')+1:]} {
		if len(spelling) >= minInExchange {
			q.echoes.add(spelling, p.label)
		}
	}
	p.value = p.of(text)
	q.held = append(q.held, p)
}

// Text masks the secrets of that exchange in a text.
func (q *Quoter) Text(text string) string {
	if text == "" || len(q.held) == 0 && !q.byName {
		return text
	}
	f := field{syntax: noteSyntax, text: []byte(text), string: &text}
	found := search{&q.echoes}.in(&f)
	if strings.Contains(text, ellipsis) {
		found = q.beginnings(found, f.text)
	}
	if q.byName && isJSON(f.text) {
		r := reader{inRequest: true}
		r.json(f.text)
		found = append(found, r.places...)
	}
	q.reading.replace(&f, found)
	return text
}

// Exchange returns a copy of that exchange in which they are masked.
func (q *Quoter) Exchange(x *run.Exchange) *run.Exchange {
	masked := *x
	for _, f := range appendFields(nil, &masked) {
		q.reading.replace(&f, search{&q.echoes}.in(&f))
	}
	return &masked
}

// ellipsis ends a quotation that was cut.
const ellipsis = "…"

// beginnings appends the secrets of which a cut quotation has only the first part.
func (q *Quoter) beginnings(found []place, text []byte) []place {
	for _, p := range q.held {
		if len(p.value) < minInExchange {
			continue
		}
		start := bytes.LastIndex(text, p.value[:minInExchange])
		if start < 0 {
			continue
		}
		p.span = span{start, untilText(text, start, ellipsis)}
		if bytes.HasPrefix(p.value, p.of(text)) {
			found = append(found, p)
		}
	}
	return found
}
