package facts

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/resource"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
)

// The most names that are kept of one exchange, and the most bytes of each.
const (
	maxNames     = 64
	maxNameBytes = 100
)

// nameList gathers the names of items, so that a write can be matched with the items that it mentions.
type nameList struct {
	names []string
	text  []byte
}

// ofItem lists what a read's item goes by.
func (l *nameList) ofItem(s *subject, name string, labels []string) string {
	l.add(s.site.noun, name)
	for _, label := range labels {
		l.add(s.site.noun, label)
	}
	return l.take()
}

// ofWrite lists the last parameter of a write's path, the labels in its reply, and the values in its query and body.
func (l *nameList) ofWrite(s *subject, labels []string) string {
	l.add(lastNamed(s))
	for _, label := range labels {
		l.add(s.itemSite.noun, label)
	}
	for field, value := range httptext.DecodedFields(strings.TrimPrefix(s.Target[len(s.path):], "?")) {
		l.addMember(s, field, value)
	}
	body := s.Request.Body
	if !httptext.MayBeJSON(body) {
		for field, value := range httptext.Form(string(s.Request.Headers.Get("Content-Type")), body) {
			l.addMember(s, field, value)
		}
		return l.take()
	}
	for scalar := range httptext.JSONScalars(body) {
		if len(l.names) == maxNames {
			break
		}
		if !scalar.IsName && scalar.End-scalar.Start <= maxNameBytes {
			l.addMember(s, string(scalar.Name), string(scalar.Text(body)))
		}
	}
	return l.take()
}

// lastNamed returns the last parameter of the path with the segment before it: pets and 7 for /pets/7/feed.
func lastNamed(s *subject) (noun, name string) {
	before, after, found := cutLast(s.site.template, "/{}")
	if !found {
		return "", ""
	}
	path := strings.TrimSuffix(s.path, "/")
	for range strings.Count(after, "/") {
		path, _, _ = cutLast(path, "/")
	}
	if after == "" {
		return s.site.noun, httptext.Decoded(lastSegment(path))
	}
	return lastSegment(before), httptext.Decoded(lastSegment(path))
}

func cutLast(text, separator string) (before, after string, found bool) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+len(separator):], true
}

// addMember takes the sort of a numbered item from the member's name: pet_id is about pets, and id about the path's.
func (l *nameList) addMember(s *subject, member, value string) {
	if member == "" || strings.EqualFold(member, "id") || strings.EqualFold(member, "ids") {
		member = collectionNoun(s.site)
	}
	// A value such as pets/7 or /files/a.txt names the item at its end.
	if parent, name, isPath := cutLast(strings.TrimSuffix(value, "/"), "/"); isPath {
		member, value = lastSegment(parent), name
	}
	l.add(member, value)
}

// collectionNoun is pets for /pets/{}, and for /pets/reset too.
func collectionNoun(s *site) string {
	segments := segmentsOf(s.template)
	if at := len(segments) - s.beside - 1; s.beside > 0 && at >= 0 {
		return segments[at]
	}
	return s.noun
}

// add tells apart the numbers of different sorts of item by how the noun begins, so pets and petId both give pet:7.
func (l *nameList) add(noun, name string) {
	if name == "" || len(name) > maxNameBytes || len(l.names) == maxNames {
		return
	}
	if resource.IsNumber(name) {
		name = noun[:min(len(noun), 3)] + ":" + name
	}
	name = strings.ToLower(name)
	if !slices.Contains(l.names, name) {
		l.names = append(l.names, name)
	}
}

// take returns the names as JSON, and empties the list.
func (l *nameList) take() string {
	if len(l.names) == 0 {
		return ""
	}
	l.text = append(l.text[:0], '[')
	for _, name := range l.names {
		l.text = append(schema.AppendString(l.text, readable(name)), ',')
	}
	l.names = l.names[:0]
	return string(bytes.TrimSuffix(l.text, []byte(","))) + "]"
}
