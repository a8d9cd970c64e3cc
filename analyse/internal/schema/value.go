package schema

import "unicode/utf8"

// value checks the value at i against s. It succeeds only after checking the value's syntax too.
func (v *Validator) value(s *Schema, i int) int {
	if s == nil {
		return v.skip(i)
	}
	if v.explaining && v.blamed() != (application{schema: s, at: i}) {
		return v.blame(s, i)
	}
	b := v.body
	var end int
	var t Type
	switch at(b, i) {
	case '"':
		var escaped bool
		if end, escaped = scanString(b, i); end < 0 {
			return end
		}
		if t = String; s.types&String != 0 && (!s.plain || s.format != nil && v.formats) {
			end = v.text(s, i, end, escaped)
		}
	case '{':
		switch t, end = Object, i; {
		case s.types&Object == 0:
		case s.flat != nil && !v.explaining:
			return v.object(s.flat, i)
		case s.onlyChoice && !v.explaining:
			return v.choose(s.logic, i)
		default:
			end = v.object(s, i)
		}
	case '[':
		if t, end = Array, i; s.types&Array != 0 {
			end = v.array(s.array, i)
		}
	case 't', 'f':
		t, end = Boolean, scanWord(b, i)
	case 'n':
		if t, end = Null, scanWord(b, i); s.nullable {
			return end
		}
		if s.meantNullable && v.direction == Request {
			// The document's author meant to allow it, so the API is not to blame either way.
			v.marks.doubtful = true
			return end
		}
	default:
		t, end = v.number(s, i)
	}
	switch {
	case end < 0:
		return end
	case s.types&t == 0:
		return v.wrongType(s, i)
	case s.plain:
		return end
	}
	return v.beyondType(s, t, i, end)
}

func (v *Validator) beyondType(s *Schema, t Type, i, end int) int {
	if s.flaw != "" {
		v.unsure(s.flaw)
	}
	if t != String && s.enums != nil && v.spend(end-i) {
		sum, _ := v.digest(i)
		for k := range s.enums {
			e := &s.enums[k]
			if _, ok := e.others[sum]; !ok && !v.badContent(i, end, e.keyword, e.words) {
				return ^end
			}
		}
	}
	if s.logic != nil && !v.logic(s, t, i, end) {
		return ^end
	}
	return end
}

func (v *Validator) text(s *Schema, i, end int, escaped bool) int {
	text := v.decoded(i, end, escaped)
	if (s.enums != nil || s.text != nil || s.format != nil && v.direction == Request) && holdsMask(text) {
		v.unsure(maskedValue)
		return end
	}
	for k := range s.enums {
		e := &s.enums[k]
		if _, ok := e.strings[string(text)]; !ok && !v.badContent(i, end, e.keyword, e.words) {
			return ^end
		}
	}
	if r := s.text; r != nil {
		// A character takes one to four bytes, which often settles the length without counting.
		if len(text) > r.length.most || len(text)/utf8.UTFMax < r.length.least {
			if n := utf8.RuneCount(text); !r.length.holds(n) && !v.badLength(i, end, r.length, n) {
				return ^end
			}
		}
		if p := r.pattern; p != nil && !v.matches(p, text, true) && !v.badContent(i, end, "pattern", p.words) {
			return ^end
		}
	}
	if f := s.format; f != nil && v.formats && !v.fitsFormat(f, String, text) && !v.badContent(i, end, "format", f.words) {
		return ^end
	}
	return end
}

func (v *Validator) number(s *Schema, i int) (Type, int) {
	end, bare := scanNumber(v.body, i)
	if end < 0 {
		return 0, end
	}
	t, text := Integer, v.body[i:end]
	if !bare && s.types&Fraction == 0 {
		switch {
		case !parseDecimal(text).whole(), s.wholeByForm && v.direction == Reply:
			t = Fraction
		case v.direction == Request:
			// Drafts and parsers disagree on whether 1.0 is an integer.
			v.marks.doubtful = true
		}
	}
	if s.types&t == 0 {
		return t, end
	}
	if r := s.number; r != nil {
		for k := range r.bounds {
			if b := &r.bounds[k]; !b.allows(text) && (!v.explaining || !v.report(i, b.keyword, b.words(), excerpt(text))) {
				return t, ^end
			}
		}
		if m := r.multiple; m != nil && !m.divides(parseDecimal(text)) &&
			(!v.explaining || !v.report(i, "multipleOf", "a multiple of "+m.text, excerpt(text))) {
			return t, ^end
		}
	}
	if f := s.format; f != nil && v.formats && !v.fitsFormat(f, Number, text) && !v.badContent(i, end, "format", f.words) {
		return t, ^end
	}
	return t, end
}
