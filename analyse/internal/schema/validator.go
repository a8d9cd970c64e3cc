package schema

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/run"
)

// The limits of one validation.
const (
	// MaxDepth is how deeply a body may nest before it is Unusable.
	MaxDepth = 1000
	// MaxViolations is how many violations a Result lists.
	MaxViolations = 20
	// maxWork is how many bytes may be read again for allOf, oneOf and the like before the body is
	// Unusable. It counts bytes, not time, so that the verdict is the same on every machine.
	maxWork = 1 << 30
)

const (
	tooDeep     = "the body nests more than 1000 deep"
	tooMuchWork = "the schema has the body read too many times over"
	maskedValue = "the verdict depends on a value that is masked"
)

// Direction is which way a value travelled.
type Direction uint8

// The directions. A Reply may lack a required writeOnly member, and its formats are not checked.
// A Request may lack a required readOnly member, and its formats are.
const (
	Reply Direction = iota + 1
	Request
)

// Verdict is the outcome of a validation.
type Verdict uint8

// The verdicts.
const (
	Valid Verdict = iota
	Invalid
	// NotJSON means that the body is not exactly one JSON value.
	NotJSON
	// KeyHidden means that the body passes or fails by a value in it that is masked.
	KeyHidden
	// Unusable means that the verdict depends on a flaw in the schema, or that a limit was reached.
	Unusable
)

func (v Verdict) String() string {
	return [...]string{"valid", "invalid", "notJson", "keyHidden", "unusable"}[v]
}

// Result is all that a validation found.
type Result struct {
	Verdict Verdict
	// Violations has at least one entry for Invalid, and exactly one for NotJSON.
	Violations []Violation
	// Reason says why the verdict is Unusable.
	Reason string
	// Doubtful marks a Valid request that an API could still refuse with reason: it has a format
	// that cannot be checked, say, or a readOnly member.
	Doubtful bool
	// Misplaced is the offset of the first writeOnly member in a reply or readOnly member in a
	// request, for PointerAt. It is 0 if there is none.
	Misplaced int
}

// marks are what a value that passed leaves behind.
type marks struct {
	// unsure is the flaw that the value was let through by.
	unsure    string
	doubtful  bool
	misplaced int
}

func (m *marks) add(other marks) {
	if other != (marks{}) {
		*m = marks{cmp.Or(m.unsure, other.unsure), m.doubtful || other.doubtful, cmp.Or(m.misplaced, other.misplaced)}
	}
}

// Validator holds the scratch space of one goroutine. Its zero value is ready, and once warm it
// allocates nothing for a valid body.
type Validator struct {
	// FirstOnly stops at the first violation, which is quicker.
	FirstOnly bool

	body      []byte
	direction Direction
	// formats means that they are asserted.
	formats bool
	depth   int
	marks   marks
	gaveUp  string

	// explaining is set on the second pass over a body that failed: it notes each violation and
	// goes on, where the first pass stops. masked is set if that body holds a masked credential.
	explaining, masked bool
	violations         []Violation
	// trail holds the schemas that are being explained, outermost first. faultAt is the offset of the latest violation.
	trail   []application
	faultAt int
	// breached, if it is set, takes each violation in place of the list.
	breached func(Breach)

	active []application
	work   int
	memo   map[application]outcome

	scratch []byte
	runes   []rune
	present []bool
	digests []xxh3.Uint128
}

// Validate judges one body.
func (v *Validator) Validate(s *Schema, body []byte, d Direction) Result {
	if s.unusable != "" {
		return Result{Verdict: Unusable, Reason: s.unusable}
	}
	v.body, v.direction, v.work = body, d, 0
	v.marks, v.gaveUp, v.explaining, v.masked, v.violations = marks{}, "", false, false, nil
	v.formats = d == Request
	v.forget()
	start := firstValue(body)
	if !s.foreign {
		if end := v.value(s, start); end >= 0 && skipSpace(body, end) == len(body) {
			return v.result()
		}
	}
	v.masked = bytes.Contains(body, []byte(run.Mask))
	end := v.skip(start)
	switch {
	case v.gaveUp != "":
		return v.result()
	case end < 0:
		return v.notJSON(^end)
	case skipSpace(body, end) != len(body):
		return v.notJSON(skipSpace(body, end))
	case s.foreign:
		return s.library.validate(s, body[start:], d, v.masked)
	}
	v.explaining, v.marks = true, marks{}
	if v.masked {
		// The body has failed once. If no violation is certain, the mask may be the cause.
		v.unsure(maskedValue)
	}
	v.value(s, start)
	return v.result()
}

// firstValue passes over a byte-order mark, as RFC 8259 lets a parser do.
func firstValue(body []byte) int {
	if bytes.HasPrefix(body, []byte("\ufeff")) {
		return skipSpace(body, 3)
	}
	return skipSpace(body, 0)
}

func (v *Validator) result() Result {
	if len(v.violations) > 0 {
		return Result{Verdict: Invalid, Violations: v.violations, Misplaced: v.marks.misplaced}
	}
	if v.gaveUp == "" && v.marks.unsure == maskedValue {
		return Result{Verdict: KeyHidden, Misplaced: v.marks.misplaced}
	}
	if why := cmp.Or(v.gaveUp, v.marks.unsure); why != "" {
		return Result{Verdict: Unusable, Reason: why}
	}
	doubtful := v.direction == Request && (v.marks.doubtful || v.marks.misplaced != 0)
	return Result{Verdict: Valid, Doubtful: doubtful, Misplaced: v.marks.misplaced}
}

func (v *Validator) notJSON(i int) Result {
	if v.masked {
		return Result{Verdict: KeyHidden}
	}
	found := fmt.Sprintf("text that ends early, after %d bytes", len(v.body))
	if i < len(v.body) {
		found = fmt.Sprintf("%q at byte %d", excerpt(v.body[i:]), i)
	}
	return Result{Verdict: NotJSON, Violations: []Violation{{Keyword: "json", Expected: "one JSON value", Found: found}}}
}

func (v *Validator) giveUp(i int, why string) int {
	v.gaveUp = why
	return ^i
}

func (v *Validator) unsure(why string) {
	if v.marks.unsure == "" {
		v.marks.unsure = why
	}
}
