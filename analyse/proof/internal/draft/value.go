package draft

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// mostHalvings bounds the tries that go on one string.
const mostHalvings = 8

// simplify gives each value a plain one, or else as little of itself as will do. It spares the earlier
// steps' numbers and short words, which are plain already.
func (d *Draft) simplify() {
	exchanges := d.Exchanges()
	for _, s := range d.open() {
		isFailing := s.Recorded.Seq == d.options.Failing
		if isFailing && d.options.Crashes {
			d.varyPath(s)
		}
		for _, in := range append(s.query.leaves(), s.body.leaves()...) {
			text, isString := in.decoded()
			name := in.name[strings.LastIndexByte(in.name, '.')+1:]
			isNewName := strings.Contains(text, d.options.Tag)
			switch {
			case in.syntax == opaque, len(in.parts) > 0, mask.Holds(in.value), replay.Identifies(name, text, exchanges):
			case !isFailing && (!isString || len(text) <= len(d.options.Tag)):
			case s.Recorded.Method == "GET":
				d.simplifyOrShorten(in, "a")
			case s.Recorded.Succeeded() && !isNewName:
				// What a request stores may have to be unique, as the tag is.
				d.simplifyValue(in, d.options.Tag)
			case s.Recorded.Succeeded():
			case isNewName:
				// A try that loses the problem is served, and takes the name from all the tries after it.
				d.simplifyOrShorten(in, d.options.Tag)
			default:
				d.simplifyOrShorten(in, "a")
			}
		}
	}
}

// decoded returns the value, and whether it is a string rather than a number, a literal or something with parts.
func (in *input) decoded() (text string, isString bool) {
	if in.syntax == inURL {
		text = httptext.FormDecoded(in.value)
		return text, !isNumber(text) && text != "true" && text != "false"
	}
	if decoded := httptext.JSONString([]byte(in.value)); decoded != nil {
		return string(decoded), true
	}
	return in.value, false
}

func isNumber(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "-0123456789") && json.Valid([]byte(text))
}

func (in *input) encoded(text string) string {
	if in.syntax == inURL {
		return httptext.Encoded(text)
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSpace(quoted.String())
}

// tryValue keeps a new value, as it is to be written, if the problem outlives it.
func (d *Draft) tryValue(in *input, value string) bool {
	before := *in
	in.value, in.simplified = value, true
	kept := d.shows()
	if !kept {
		*in = before
		in.triggers = in.triggers || d.last == Served
	}
	return kept
}

func (d *Draft) simplifyValue(in *input, plain string) {
	text, isString := in.decoded()
	switch {
	case isNumber(text) && !isString:
		in.fixed = !d.tryValue(in, "1")
		if in.fixed && strings.HasPrefix(text, "-") {
			d.tryValue(in, "-1")
		}
	case !isString:
		in.fixed = true
	case d.tryValue(in, in.encoded(plain)):
	default:
		in.fixed = true
	}
}

func (d *Draft) simplifyOrShorten(in *input, plain string) {
	d.simplifyValue(in, plain)
	if text, isString := in.decoded(); isString && in.fixed {
		d.shorten(in, []rune(text))
	}
}

// shorten keeps whichever half of a string still shows the problem, for as long as one does.
func (d *Draft) shorten(in *input, text []rune) {
	for range mostHalvings {
		front, back := text[:len(text)/2], text[len(text)/2:]
		switch {
		case len(front) == 0:
			return
		case d.tryValue(in, in.encoded(string(front))):
			text = front
		case d.tryValue(in, in.encoded(string(back))):
			text = back
		default:
			return
		}
	}
}

// pathParameters names the segments of the failing request's path that are parameters, by their place. With
// no template, those with a digit or an escape are taken to be.
func (d *Draft) pathParameters(s *Step) map[int]string {
	names := map[int]string{}
	template := strings.Split(d.options.Template, "/")
	for i, segment := range s.path {
		at := i - len(s.path) + len(template)
		switch {
		case d.options.Template == "" && i > 1 && strings.ContainsAny(segment, "0123456789%"):
			names[i] = "path." + strconv.Itoa(i)
		case at >= 0 && strings.HasPrefix(template[at], "{") && strings.HasSuffix(template[at], "}"):
			names[i] = "path." + strings.Trim(template[at], "{}")
		}
	}
	return names
}

// varyPath tries an identifier of nothing in each parameter. It never tries a plain one such as 1, which
// might name something that the target holds.
func (d *Draft) varyPath(s *Step) {
	names := d.pathParameters(s)
	for i, segment := range slices.Backward(s.path) {
		if names[i] == "" {
			continue
		}
		s.path[i] = replay.Unknown(segment)
		if d.shows() {
			d.unknown = append(d.unknown, names[i])
		} else {
			s.path[i] = segment
		}
	}
}

// Input is something that a request cannot do without.
type Input struct {
	// Step counts from 1.
	Step int    `json:"step"`
	Name string `json:"input"`
	// Needs is Trigger, Value, Nothing or Presence.
	Needs string `json:"needs"`
}

// What an input needs to be.
const (
	// Trigger is for one that brings the problem on: without it, or with a plain value, the request is served.
	Trigger = "trigger"
	// Presence is for one that must be there. Its value was not varied, or a plain one does as well.
	Presence = "presence"
	// Value is for one that loses the problem if it gets a plain value.
	Value = "value"
	// Nothing is for an identifier that need name nothing that exists.
	Nothing = "unknown"
)

// Inputs lists what is left of each step that could be changed. Nothing is known of the others' inputs.
func (d *Draft) Inputs() []Input {
	inputs := []Input{}
	open := d.open()
	var number int
	for _, s := range d.steps {
		if s.dropped {
			continue
		}
		number++
		if !slices.Contains(open, s) {
			continue
		}
		if s.Recorded.Seq == d.options.Failing {
			for _, name := range d.unknown {
				inputs = append(inputs, Input{number, name, Nothing})
			}
		}
		for _, in := range slices.Concat(s.query.leaves(), s.headers.leaves(), s.body.leaves()) {
			if !in.isFraming() {
				inputs = append(inputs, Input{number, in.name, in.needs()})
			}
		}
	}
	return inputs
}

func (in *input) needs() string {
	switch {
	case in.triggers:
		return Trigger
	case in.fixed:
		return Value
	}
	return Presence
}

// Failing names the inputs that the failing request has kept, and those that it could do without.
func (d *Draft) Failing() (kept, removed []string) {
	kept = slices.Clone(d.unknown)
	var visit func(in *input, dropped bool)
	visit = func(in *input, dropped bool) {
		if dropped {
			removed = append(removed, in.name)
		} else {
			kept = append(kept, in.name)
		}
		for _, part := range in.parts {
			visit(part, dropped || part.dropped)
		}
	}
	if s := d.failing(); s != nil {
		for _, root := range s.roots() {
			visit(root, false)
		}
	}
	return kept, removed
}

func (d *Draft) failing() *Step {
	at := slices.IndexFunc(d.steps, func(s *Step) bool { return s.Recorded.Seq == d.options.Failing })
	if at < 0 {
		return nil
	}
	return d.steps[at]
}

// Refusals lists the statuses that are now a right answer to a request on which the server fails: 404 if
// it names a thing that does not exist, and 401 or 403 if it has lost its credential.
func (d *Draft) Refusals() (statuses []int) {
	exchanges, s := d.Exchanges(), d.failing()
	at := slices.IndexFunc(exchanges, func(x *run.Exchange) bool { return x.Seq == d.options.Failing })
	if at < 0 || !d.options.Crashes {
		return nil
	}
	// The two differ only where the request names something that a dropped step made.
	x, unorphaned := exchanges[at], s.exchange(d.options.Schemes)
	if len(d.unknown) > 0 || keyOf([]*run.Exchange{x}) != keyOf([]*run.Exchange{unorphaned}) {
		statuses = append(statuses, 404, 410)
	}
	if mask.Holds(s.Recorded.Caller) && x.Caller == run.Anonymous {
		statuses = append(statuses, 401, 403)
	}
	return statuses
}
