package facts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// memberName is what a member's name says about it. Documents seldom mark what the server manages.
type memberName struct {
	name string
	// quoted is the name as JSON.
	quoted []byte
	// volatile members change by themselves: times of change, revisions and the like.
	volatile bool
	// managed members are not the client's to set, or are not read back as they were set.
	managed bool
	// tombstone members, when not empty, mark a resource as deleted.
	tombstone bool
	// state members may say so in a word.
	state bool
	// seenIn is the last body that had the name.
	seenIn int64
}

// maxNameBytes is the longest name of a member that is compared.
const maxNameBytes = 100

func describeName(name string) *memberName {
	letters := strings.ToLower(strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) {
			return -1
		}
		return c
	}, name))
	begins := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(letters, word) })
	}
	among := func(words string) bool { return strings.Contains(words, " "+letters+" ") }
	n := &memberName{name: name, quoted: schema.AppendString(nil, name)}
	n.tombstone = begins("delet", "isdeleted", "trashed", "istrashed", "removed", "archived", "isarchived", "discarded") &&
		!begins("deletable", "deleteb", "deleteurl", "deletelink", "deleteprotect", "deletionprotect", "deletionpolicy")
	n.state = among(" status state phase ")
	n.volatile = !n.tombstone && (begins("updated", "modified", "lastmod", "lastupdate", "lastseen", "lastaccess", "datemodified", "dateupdated",
		"edited", "lastedit", "changedat", "changedon", "lastchange", "updatecount", "updateseq") ||
		among(" version versionid versionno versionnumber seqno sequencenumber revisionid rowversion lockversion resourceversion v rev revision generation etag timestamp ts now mtime updatetime servertime "+
			"uptime ttl expiresin took elapsed processingtimems requestid traceid views viewcount "))
	n.managed = n.tombstone || begins("created", "datecreated", "createtime") || mask.NamesSecret(name) ||
		among(" id uid uuid guid kind apiversion object self href links ") || strings.HasPrefix(name, "@")
	return n
}

// holdsWord reports whether text has one of the words, which are in lower case, in any case.
func holdsWord[T ~string | ~[]byte](text T, words ...string) bool {
	for _, word := range words {
		for i := 0; i+len(word) <= len(text); i++ {
			if text[i]|0x20 == word[0] && run.SameName([]byte(text[i:i+len(word)]), word) {
				return true
			}
		}
	}
	return false
}

// memberNames remembers what names say.
type memberNames struct {
	known map[string]*memberName
	body  int64
}

func (m *memberNames) nextBody() {
	if m.body++; m.known == nil || len(m.known) > maxRemembered {
		m.known = map[string]*memberName{}
	}
}

// meet returns nil for a name that no summary could quote.
func (m *memberNames) meet(name []byte) (known *memberName, repeated bool) {
	if known = m.known[string(name)]; known == nil {
		if len(name) == 0 || len(name) > maxNameBytes || !utf8.Valid(name) || slices.ContainsFunc(name, func(c byte) bool { return c < ' ' }) || mask.Holds(name) {
			return nil, false
		}
		known = describeName(string(name))
		m.known[known.name] = known
	}
	repeated, known.seenIn = known.seenIn == m.body, m.body
	return known, repeated
}
