package resource

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/mask"
)

// Name is where a member lies, and what its name suggests. The words here serve runs that are too short to teach
// anything, and only ever keep a finding from being made.
type Name struct {
	// Path is Parent and then Leaf, as in "owner." and "name".
	Path, Parent, Leaf string

	depth int
	// letters is the leaf in lower case, without digits and punctuation.
	letters string
	// volatile members change by themselves: times of change, revisions and the like. They are never compared.
	volatile bool
	// managed members are not the client's to set, or are not read back as they were set.
	managed bool
	// identifies is true of an id, and labels of any member that an address may go by.
	identifies, labels bool
	mark               mark

	children map[string]*Name
	// seenIn is the last body that had the name.
	seenIn int64
}

func describe(parent *Name, leaf string) *Name {
	n := &Name{Leaf: leaf, depth: parent.depth + 1, letters: lettersOf(leaf)}
	if parent.Path != "" {
		n.Parent = parent.Path + "."
	}
	n.Path = n.Parent + leaf
	n.mark = markOf(n)
	n.identifies = n.among("id", "uid", "uuid", "guid")
	n.labels = n.identifies || n.among("name", "slug", "key", "code", "username", "login", "email", "handle", "alias")
	n.volatile = parent.volatile || isVolatile(n)
	n.managed = parent.managed || isManaged(n)
	return n
}

func isVolatile(n *Name) bool {
	return n.begins("updated", "modified", "lastmod", "lastupdate", "lastseen", "lastaccess", "datemodified",
		"dateupdated", "edited", "lastedit", "changedat", "changedon", "lastchange", "updatecount", "updateseq") ||
		n.among("version", "versionid", "versionno", "versionnumber", "seqno", "sequencenumber", "revisionid",
			"rowversion", "lockversion", "resourceversion", "v", "rev", "revision", "generation", "etag", "timestamp",
			"ts", "now", "mtime", "updatetime", "servertime", "uptime", "ttl", "expiresin", "took", "elapsed",
			"processingtimems", "requestid", "traceid", "views", "viewcount")
}

func isManaged(n *Name) bool {
	return n.identifies || n.mark == tombstone || mask.NamesSecret(n.Leaf) || strings.HasPrefix(n.Leaf, "@") ||
		n.begins("created", "datecreated", "createtime") ||
		n.among("kind", "apiversion", "object", "self", "href", "links", "embedded")
}

func (n *Name) among(words ...string) bool { return slices.Contains(words, n.letters) }

func (n *Name) begins(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(n.letters, word) })
}

func lettersOf(name string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
}

const (
	// maxNameBytes is the longest name of a member that is compared.
	maxNameBytes = 100
	// maxNames bounds what a reader remembers, since fuzzers make names up.
	maxNames = 1 << 12
)

// names describes each name once.
type names struct {
	root   *Name
	byPath map[string]*Name
	body   int64
}

// nextBody returns the name of the body as a whole.
func (t *names) nextBody() *Name {
	t.body++
	if t.root == nil || len(t.byPath) > maxNames {
		t.root, t.byPath = &Name{}, map[string]*Name{}
	}
	return t.root
}

func (t *names) repeats(n *Name) bool {
	repeated := n.seenIn == t.body
	n.seenIn = t.body
	return repeated
}

// child is nil for a name that no summary could quote.
func (t *names) child(parent *Name, leaf []byte) *Name {
	if known := parent.children[string(leaf)]; known != nil {
		return known
	}
	if len(leaf) == 0 || len(leaf) > maxNameBytes || !utf8.Valid(leaf) || mask.Blurs(leaf) ||
		slices.ContainsFunc(leaf, func(c byte) bool { return c < ' ' }) {
		return nil
	}
	return t.adopt(parent, string(leaf), describe(parent, string(leaf)))
}

func (t *names) below(name *Name, steps ...string) *Name {
	for i := 0; i < len(steps) && name != nil; i++ {
		if i == maxDepth {
			return nil
		}
		name = t.child(name, []byte(steps[i]))
	}
	return name
}

// length names the length of a list: tags[] for tags.
func (t *names) length(list *Name) *Name {
	if known := list.children[""]; known != nil {
		return known
	}
	name := &Name{Path: list.Path + "[]", Parent: list.Parent, Leaf: list.Leaf + "[]", volatile: list.volatile}
	return t.adopt(list, "", name)
}

// adopt gives one Name to {"a.b": 1} and {"a": {"b": 1}}, so that a body with both is seen to repeat it.
func (t *names) adopt(parent *Name, key string, name *Name) *Name {
	if t.byPath[name.Path] == nil {
		t.byPath[name.Path] = name
	}
	if parent.children == nil {
		parent.children = map[string]*Name{}
	}
	parent.children[key] = t.byPath[name.Path]
	return parent.children[key]
}
