package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/run"
)

// Violation is one way in which a value is off its schema. Pointer and Found quote the body, so
// they are as hostile, and as secret, as it is.
type Violation struct {
	// Pointer is the JSON pointer of the value. For a missing member it is where that should be.
	Pointer  string `json:"pointer"`
	Keyword  string `json:"keyword"`
	Expected string `json:"expected"`
	Found    string `json:"found"`

	// in is the schema that has the keyword. detail tells apart the ways to break that keyword.
	in     *Schema
	detail string
}

// Cause names the place in the document and the keyword that the value breaks. It quotes nothing
// from the body, so it is the same for every value that is wrong in the same way.
func (x Violation) Cause() string {
	cause := strings.TrimSpace(x.Keyword + " " + x.detail)
	if x.in == nil || x.in.source == nil {
		return cause
	}
	return x.in.files.Location(x.in.source) + ": " + cause
}

func (x Violation) String() string {
	return cmp.Or(x.Pointer, "the body") + ": expected " + x.Expected + ", found " + x.Found
}

// PointerAt is the JSON pointer of the value that starts at an offset in a body that Validate
// found to be JSON.
func PointerAt(body []byte, offset int) string {
	// A level is an open container: the offset of its latest name, or the count of its elements.
	type level struct{ name, index int }
	levels := make([]level, 0, 16)
	for i := 0; i < offset; i++ {
		switch body[i] {
		case '{':
			levels = append(levels, level{name: skipSpace(body, i+1)})
		case '[':
			levels = append(levels, level{})
		case '}', ']':
			levels = levels[:len(levels)-1]
		case ',':
			if top := &levels[len(levels)-1]; top.name == 0 {
				top.index++
			} else {
				top.name = skipSpace(body, i+1)
			}
		case '"':
			end, _ := scanString(body, i)
			i = max(i, end-1)
		}
	}
	var pointer []byte
	for _, l := range levels {
		if pointer = append(pointer, '/'); l.name == 0 {
			pointer = strconv.AppendInt(pointer, int64(l.index), 10)
		} else if end, _ := scanString(body, l.name); end > 0 {
			pointer = append(pointer, tree.Escape(string(appendUnescaped(nil, body[l.name+1:end-1])))...)
		}
	}
	return strings.ToValidUTF8(string(pointer), "\ufffd")
}

// pointer is the Pointer of a violation that is about to be noted. Working it out reads the body again, which a
// Breach, with no limit on their number, does without.
func (v *Validator) pointer(i int) string {
	v.faultAt = i
	if v.breached != nil {
		return ""
	}
	return PointerAt(v.body, i)
}

// report notes a violation while explaining, and returns whether to look for more.
func (v *Validator) report(i int, keyword, expected, found string) bool {
	return v.note(Violation{Pointer: v.pointer(i), Keyword: keyword, Expected: expected, Found: found})
}

func (v *Validator) note(x Violation) bool {
	if v.gaveUp != "" {
		// What failed may have failed only because the validator gave up.
		return false
	}
	x.in = v.blamed().schema
	if v.breached != nil {
		v.breach(x)
		return true
	}
	if slices.ContainsFunc(v.violations, x.readsAs) {
		// Several paths through the schema lead here, and there may be very many.
		v.work += maxWork / 1000
	} else {
		v.violations = append(v.violations, x)
	}
	return !v.FirstOnly && len(v.violations) < MaxViolations
}

func (x Violation) readsAs(other Violation) bool {
	return x.Pointer == other.Pointer && x.Keyword == other.Keyword && x.Expected == other.Expected && x.Found == other.Found
}

// blame checks a value, and charges what is wrong with the value itself to s.
func (v *Validator) blame(s *Schema, i int) int {
	v.trail = append(v.trail, application{schema: s, at: i})
	end := v.value(s, i)
	v.trail = v.trail[:len(v.trail)-1]
	return end
}

// blamed is the schema whose keywords are being explained, with its value.
func (v *Validator) blamed() application {
	if len(v.trail) == 0 {
		return application{}
	}
	return v.trail[len(v.trail)-1]
}

func (v *Validator) wrongType(s *Schema, i int) int {
	if !v.explaining {
		return ^i
	}
	types := s.types
	if s.nullable {
		types |= Null
	}
	violation := Violation{Pointer: v.pointer(i), Keyword: "type", Expected: types.words(), Found: v.found(i)}
	if s.meantNullable && typeAt(v.body[i]) == Null {
		violation.detail = "(nullable has no effect from OpenAPI 3.1 on)"
	}
	if !v.note(violation) {
		return ^i
	}
	return v.skip(i)
}

// badContent reports a violation that masking part of the value could have caused, unless it was masked.
func (v *Validator) badContent(i, end int, keyword, expected string) bool {
	return v.explaining && (v.masked && holdsMask(v.body[i:end]) || v.report(i, keyword, expected, v.quote(i)))
}

func (v *Validator) badLength(i, end int, want span, n int) bool {
	return v.masked && holdsMask(v.body[i:end]) || v.badCount(i, "Length", "character", want, n)
}

func (v *Validator) badCount(i int, keyword, unit string, want span, n int) bool {
	if !v.explaining {
		return false
	}
	side, words, limit := "min", "at least", want.least
	if n > want.most {
		side, words, limit = "max", "at most", want.most
	}
	if limit != 1 {
		unit += "s"
	}
	return v.report(i, side+keyword, fmt.Sprintf("%s %d %s", words, limit, unit), strconv.Itoa(n))
}

func (v *Validator) missing(object int, keyword, name string) bool {
	return v.explaining && v.note(missingMember(v.pointer(object), keyword, name))
}

func missingMember(object, keyword, name string) Violation {
	pointer := object + "/" + tree.Escape(name)
	return Violation{Pointer: pointer, Keyword: keyword, Expected: "a required member", Found: "none", detail: name}
}

func holdsMask(text []byte) bool { return bytes.Contains(text, []byte(run.Mask)) }

// found names a container by its type and quotes any other value.
func (v *Validator) found(i int) string {
	if t := typeAt(v.body[i]); t == Object || t == Array {
		return t.words()
	}
	return v.quote(i)
}

func (v *Validator) quote(i int) string {
	end := v.skip(i)
	if t := typeAt(v.body[i]); end < 0 || (t == Object || t == Array) && end-i > excerptBytes {
		return t.words()
	}
	return excerpt(v.body[i:end])
}

const excerptBytes = 60

// excerpt is the start of a text, cut between characters.
func excerpt(text []byte) string {
	if len(text) <= excerptBytes {
		return strings.ToValidUTF8(string(text), "\ufffd")
	}
	end := excerptBytes
	for end > excerptBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return excerpt(text[:end]) + "…"
}

func (t Type) words() string {
	var words []string
	for _, known := range typeNames {
		if t&known.types == known.types {
			words, t = append(words, known.words), t&^known.types
		}
	}
	return cmp.Or(strings.Join(words, " or "), "no value")
}
