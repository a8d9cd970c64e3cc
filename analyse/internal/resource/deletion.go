package resource

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// mark is the way in which a member may say that its item is deleted.
type mark uint8

const (
	noMark mark = iota
	// A tombstone is set, as deleted_at is. A state says it in a word. A switch, such as isActive, is off.
	tombstone
	state
	onSwitch
)

// tombstoneName matches the letters of deleted_at and isArchived, and not of a setting such as deletion_allowed.
var tombstoneName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(is|date|soft|markedfor|pending)?` +
		`(deleted|deletion|delete|trashed|removed|archived|discarded|destroyed|tombstoned?)` +
		`(at|on|by|date|time|timestamp|flag)?$`)
})

func markOf(n *Name) mark {
	switch {
	case tombstoneName().MatchString(n.letters) && !n.among("delete"):
		return tombstone
	case strings.HasSuffix(n.letters, "status"), strings.HasSuffix(n.letters, "state"), n.among("phase", "lifecycle"):
		return state
	case n.among("active", "isactive", "enabled", "isenabled", "visible", "isvisible", "live"):
		return onSwitch
	}
	return noMark
}

// Ending is how far a body says that its item has come to an end.
type Ending uint8

// An Inactive item may have been deleted, or only closed, cancelled or switched off.
const (
	Alive Ending = iota
	Inactive
	Deleted
)

// Ending also takes an item that is on its way there for Deleted.
func (b Body) Ending() Ending {
	ending := Alive
	for _, m := range b.Members {
		if m.mark != noMark && m.Kind == Scalar {
			ending = max(ending, endingOf(m.mark, strings.ToLower(string(m.Text))))
		}
	}
	return ending
}

func endingOf(m mark, text string) Ending {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	// Go writes a time that is not set as the year 1.
	isSet := !isEmpty(text) && !strings.HasPrefix(text, "0001-") && !strings.HasPrefix(text, "1970-01-01")
	switch {
	case m == tombstone && isSet, m == state && says("delet", "remov", "trash", "destroy", "discard", "terminat"):
		return Deleted
	case m == state && says("archiv", "cancel", "expired", "revoked", "closed", "retired"),
		m == state && says("inactive", "deactivat", "disabled"):
		return Inactive
	case m == onSwitch && (text == "false" || text == "0"):
		return Inactive
	}
	return Alive
}
