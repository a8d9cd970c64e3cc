package demo

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// collection stores one sort of resource and serves the operations that all sorts share. A stored
// record is replaced, never changed.
type collection struct {
	fields  []field
	records map[string]object
	// owner names the member that holds a record's owner, or is empty if all members share it.
	owner string
	// private hides a record from all but its owner, even the fact that it exists.
	private bool
}

// key names the record that a call is about. The one path without an id is the caller's profile.
func (c *call) key() string {
	if id := c.PathValue("id"); id != "" {
		return id
	}
	return c.member
}

// reach finds the call's record, or says why the caller cannot have it.
func (s *collection) reach(c *call) (record object, refusal *reply) {
	record, found := s.records[c.key()]
	foreign := found && s.owner != "" && record[s.owner] != c.member
	reads := c.Method == http.MethodGet || c.Method == http.MethodHead
	switch {
	case !found, foreign && s.private && !c.has(existenceLeak):
		return nil, problem(http.StatusNotFound, "no such resource")
	case foreign && (s.private || !reads) && !c.has(foreignDelete):
		return nil, problem(http.StatusForbidden, "it belongs to another member")
	case !reads && c.stale(record):
		return nil, problem(http.StatusPreconditionFailed, "it has changed since you read it")
	}
	return record, nil
}

// stale reports whether the call's If-Match rules out the record, which may be nil.
func (c *call) stale(record object) bool {
	wanted := c.Header.Get("If-Match")
	return wanted != "" && !c.has(staleETag) && (record == nil || wanted != "*" && !strings.Contains(wanted, etag(record)))
}

// etag leaves out the ids, so that a recorded If-Match still holds when it is replayed.
func etag(record object) string {
	content := maps.Clone(record)
	delete(content, "id")
	delete(content, "toolId")
	return fmt.Sprintf(`"%08x"`, crc32.ChecksumIEEE(encode(content)))
}

func (c *call) show(status int, record object) *reply {
	shown := maps.Clone(record)
	if !c.has(doorCodeShown) {
		delete(shown, "doorCode")
	}
	if c.has(daysAsText) {
		shown["days"] = fmt.Sprint(shown["days"])
	}
	answer := respond(status, "application/json", encode(shown))
	answer.header.Set("ETag", etag(record))
	return answer
}

func (s *collection) get(c *call) *reply {
	record, refusal := s.reach(c)
	if refusal != nil {
		return refusal
	}
	if c.has(brokenRead) && record["deposit"] == 0.0 {
		return problem(http.StatusInternalServerError, "division by zero while rating the deposit")
	}
	answer := c.show(http.StatusOK, record)
	if strings.Contains(c.Header.Get("If-None-Match"), etag(record)) {
		answer.status, answer.body = http.StatusNotModified, nil
	}
	return answer
}

// list gives the first records that fit, ordered by one member and then by id.
func (s *collection) list(by string, limit int, fits func(object) bool) *reply {
	found := []object{}
	for _, id := range slices.Sorted(maps.Keys(s.records)) {
		if fits(s.records[id]) {
			found = append(found, s.records[id])
		}
	}
	slices.SortStableFunc(found, func(a, b object) int { return strings.Compare(fmt.Sprint(a[by]), fmt.Sprint(b[by])) })
	return respond(http.StatusOK, "application/json", encode(found[:min(limit, len(found))]))
}

// add stores a new record, which has its id.
func (s *collection) add(c *call, record object) *reply {
	id := fmt.Sprint(record["id"])
	if !c.has(lostCreation) {
		s.records[id] = record
	}
	answer := c.show(http.StatusCreated, record)
	answer.header.Set("Location", c.URL.Path+"/"+id)
	return answer
}

// change serves PUT and PATCH on a record that exists.
func (s *collection) change(c *call) *reply {
	old, refusal := s.reach(c)
	if refusal != nil {
		return refusal
	}
	sent, refusal := c.parse()
	if refusal != nil {
		return refusal
	}
	record := maps.Clone(old)
	if refusal := c.apply(s.fields, sent, record); refusal != nil {
		if c.has(halfApplied) {
			s.records[c.key()] = record
		}
		return refusal
	}
	if tags, ok := old["tags"].([]any); ok && c.has(putAppends) {
		more, _ := sent["tags"].([]any)
		record["tags"] = slices.Concat(tags, more)
	}
	if verified, ok := sent["verified"].(bool); ok && c.has(massAssignment) {
		record["verified"] = verified
	}
	if !c.has(lostUpdate) {
		s.records[c.key()] = record
	}
	return c.show(http.StatusOK, record)
}

// put serves PUT where the client names the record, so that it may be new.
func (s *collection) put(c *call) *reply {
	old, exists := s.records[c.key()]
	if c.stale(old) {
		return problem(http.StatusPreconditionFailed, "it has changed since you read it")
	}
	sent, refusal := c.parse()
	if refusal != nil {
		return refusal
	}
	record := object{}
	if refusal := c.apply(s.fields, sent, record); refusal != nil {
		return refusal
	}
	s.records[c.key()] = record
	if !exists || c.has(createdTwice) && c.key() != strings.ToLower(c.key()) ||
		c.has(createdAgain) && old["capacity"] != record["capacity"] {
		return c.show(http.StatusCreated, record)
	}
	return c.show(http.StatusOK, record)
}

func (s *collection) remove(c *call) *reply {
	if _, refusal := s.reach(c); refusal != nil {
		return refusal
	}
	if !c.has(deleteIgnored) {
		delete(s.records, c.key())
	}
	return respond(http.StatusNoContent, "", nil)
}
