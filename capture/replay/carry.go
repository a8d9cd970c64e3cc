package replay

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// carried maps each identifier of the recording to the one that the target gave in its place. An
// empty value marks one that the target was asked to make again, and did not.
type carried struct{ recent[key, string] }

// learn takes what the new reply hands out in place of what the recorded one did.
func (c *carried) learn(j *job) {
	for _, old := range j.promised {
		at := slices.IndexFunc(j.given, func(h handout) bool { return h.place == old.place })
		switch {
		case at >= 0:
			now := j.given[at]
			if c.put(old.key, string(now.value)); old.loose != now.loose && old.loose != old.key {
				c.put(old.loose, string(now.value))
			}
		case j.method == "POST" && !old.passing && !j.uses([]handout{old}):
			// The reply may only have repeated an identifier that is known already, such as an owner's.
			if _, known := c.get(old.key); !known {
				c.put(old.key, "")
			}
		}
	}
}

// apply rewrites the job's request, and reports whether every identifier was there to carry.
func (c *carried) apply(j *job) (complete bool) {
	complete, j.rewritten, j.holdsOldNumber = true, true, false
	untouched := [...]int{len(j.target), len(j.headers), len(j.body)}
	// From the end, so that the places still to come stay where they are.
	for _, m := range slices.Backward(j.mentions) {
		text, from := j.text(m.in), &untouched[m.in]
		value, known := c.get(m.key)
		switch {
		case !known && m.loose != 0:
			if _, replaced := c.get(m.loose); replaced {
				j.result.MayBeStale, j.holdsOldNumber = j.result.MayBeStale || !m.unnamed, true
			}
		case !known || m.end > *from:
		case value == "", m.in == inHeaders && !sendable(value):
			complete = false
		case string((*text)[m.start:m.end]) == value, m.inURL && string(unescaped((*text)[m.start:m.end])) == value:
		default:
			if m.inURL {
				value = httptext.Encoded(value)
			} else if m.bare && !isNumber(bytes.TrimPrefix([]byte(value), []byte{'-'})) {
				value = `"` + value + `"`
			}
			*text, *from = slices.Replace(*text, m.start, m.end, []byte(value)...), m.start
		}
	}
	return complete
}

var missingWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)n.t.{0,4}(found|find|exist)|must exist|no such|unknown|foreign.?key|invalid (pk|reference)|selected \S+ is invalid`)
})

// heed blames a made-up password for a refusal. It also takes a number for an identifier, whatever its name,
// if the reply says that something is missing.
func (j *job) heed(x *run.Exchange) {
	if j.result.MadeUp != "" && x.Status != 0 && x.Status < 500 && j.fellShort(x) {
		j.result.Doubt = cmp.Or(j.result.Doubt, refusedWithMadeUp(j.result.MadeUp))
	}
	newlyRefused := x.Status/100 == 4 && x.Status != j.result.Recorded.Status
	if j.holdsOldNumber && newlyRefused && missingWords().Match(x.Reply.Body[:min(len(x.Reply.Body), 4<<10)]) {
		j.result.MayBeStale = true
	}
}

// mustFollow reports whether a request has to wait for an earlier one that has not ended: for an
// identifier or a login that it needs, or would replace too soon, or because one of the two changes what the
// other addresses.
func (j *job) mustFollow(earlier *job) bool {
	return j.logsInAfter(earlier) || j.uses(earlier.promised) || !earlier.rewritten && earlier.uses(j.promised) ||
		(j.changesInPlace() || earlier.changesInPlace()) && (under(j.path, earlier.path) || under(earlier.path, j.path))
}

// logsInAfter reports whether an earlier request gives out a label that this one sends, or may be the
// sign-up for its password.
func (j *job) logsInAfter(earlier *job) bool {
	for _, g := range earlier.grants {
		if slices.Contains(j.labels, g.label) {
			return true
		}
	}
	return j.sendsSecret && earlier.sendsSecret
}

func (j *job) uses(handouts []handout) bool {
	for _, h := range handouts {
		if slices.ContainsFunc(j.mentions, func(m mention) bool { return m.key == h.key }) {
			return true
		}
	}
	return false
}

func (j *job) changesInPlace() bool { return j.method != "POST" && writes(j.method) }

// under reports whether a path or target is prefix or lies below it.
func under(path, prefix string) bool {
	rest, found := strings.CutPrefix(path, prefix)
	return found && (rest == "" || rest[0] == '/' || rest[0] == '?')
}
