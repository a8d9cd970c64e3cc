package facts

import (
	"github.com/rejudge/rejudge/analyse/internal/resource"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
)

// bodyReader reads both bodies of an exchange. Each lasts until the next exchange.
type bodyReader struct {
	request, reply           resource.Reader
	requestTypes, replyTypes lastText
}

func (r *bodyReader) sent(s *subject) resource.Body {
	switch {
	case s.Method == "GET" || s.Method == "DELETE":
		return resource.Body{}
	case !s.Request.BodyState.Complete() && requestHasBody(s.Exchange) != no,
		s.Request.Headers.Get("Content-Encoding") != nil:
		return resource.Body{Doubt: "bodyNotRecorded"}
	}
	return r.request.Read(r.requestTypes.of(s.Request.Headers.Get("Content-Type")), s.Request.Body)
}

func (r *bodyReader) shown(s *subject) resource.Body {
	switch {
	case !s.Succeeded() || s.Method == "DELETE":
		return resource.Body{}
	case !s.Reply.BodyState.Complete():
		return resource.Body{Doubt: "bodyNotRecorded"}
	}
	return r.reply.Read(r.replyTypes.of(s.Reply.Headers.Get("Content-Type")), s.Reply.Body)
}

// memberFacts hold members as JSON objects.
type memberFacts struct {
	shown, sent, roles, writable string
	// unread is why the members are not known, as a rule's reason.
	unread                           string
	content                          int64
	empty, deleted, inactive, merges truth
}

type memberReader struct {
	memberFacts
	bodies                bodyReader
	validator             schema.Validator
	sentItem, repliedItem resource.Item
	object                jsonObject
}

// memberProbe reads what a write sent and what a reply showed.
func memberProbe(*setting) ([]column, func(*subject)) {
	r := &memberReader{validator: schema.Validator{FirstOnly: true}}
	return []column{
		text("body_doubt", "Why the members that a write sent, or a GET showed, are not known: bodyNotRecorded, "+
			"itemNotFound, tooManyMembers (over 500) or repeatedMember.", &r.unread),
		text("shown_members", "The members that a GET showed, as a JSON object of texts: owner.name is a nested one, "+
			"and tags[] the length of a list. A list or a long text is a digest. "+
			"For a PATCH it holds the members of its reply, and for another write those of them that it sent.", &r.shown),
		integer("content_key", "A hash of what a GET showed, without members such as updatedAt.", &r.content),
		flag("shows_nothing", "Whether a GET showed an empty object or list, or no member that names the items.", &r.empty),
		flag("shows_deleted", "Whether it marks the resource as deleted.", &r.deleted),
		flag("shows_inactive", "Whether it marks the resource as that, or as closed or switched off.", &r.inactive),
		text("sent_members", "The members that a write sent, under the names that they have in a read.", &r.sent),
		text("member_roles", "For each of them that a read may show as it was sent: expected, possible "+
			"(a list, or a member that may be the server's own) or readOnly.", &r.roles),
		text("writable_members", "The members that the schemas of both the write and the GET declare, "+
			"each with its default.", &r.writable),
		flag("merges", "Whether a PATCH was sent as JSON or as a JSON merge patch.", &r.merges),
	}, r.observe
}

func (r *memberReader) observe(s *subject) {
	r.memberFacts = memberFacts{}
	switch {
	case s.step == reading && s.Succeeded():
		r.observeRead(s)
	case s.step == reading, s.step == "", s.step == pending, s.action == "", s.Method == "DELETE":
	case s.Status < 400 || s.isAboutOneItem():
		r.observeWrite(s)
	}
}

func (r *memberReader) observeRead(s *subject) {
	body := r.bodies.shown(s)
	r.unread = body.Doubt
	if body.Doubt != "" {
		if s.Reply.BodyState.Complete() {
			r.content = key(s.Reply.Body)
		}
		return
	}
	r.repliedItem = resource.Shown(r.repliedItem[:0], body)
	s.shown = r.repliedItem
	r.shown = r.values(s.shown, func(m resource.Placed) bool { return m.Kind != resource.Null })
	r.content = key(r.object.text)
	r.empty = known(len(s.Reply.Body) > 0 && (body.IsEmpty() || s.collection.Lacks(s.shown)))
	ending := body.Ending()
	r.deleted, r.inactive = known(ending == resource.Deleted), known(ending >= resource.Inactive)
}

func (r *memberReader) observeWrite(s *subject) {
	write := s.collection.Write(s.action)
	if reply := r.bodies.shown(s); !reply.IsList() {
		r.repliedItem = write.Echoed(r.repliedItem[:0], reply)
		s.shown = r.repliedItem
	}
	body := r.bodies.sent(s)
	r.unread = body.Doubt
	if body.IsList() {
		r.unread = "itemNotFound"
	}
	if r.unread != "" || len(s.Request.Body) == 0 {
		return
	}
	r.sentItem = write.Sent(r.sentItem[:0], body)
	s.sent = r.sentItem
	if len(s.sent) == 0 && len(body.Members) > 0 {
		r.unread = "itemNotFound"
	}
	r.sent = r.values(s.sent, func(resource.Placed) bool { return true })
	if s.action != resource.Create {
		r.writable = write.Writable
	}
	if !s.Succeeded() {
		return
	}
	r.shown = r.values(s.shown, func(m resource.Placed) bool {
		return m.Kind != resource.Null && (s.Method == "PATCH" || s.sent.Has(m.At))
	})
	r.object.begin()
	for _, m := range s.sent {
		if role := write.Role(m, &r.validator); role != resource.NoRole {
			r.object.add(m.At, []byte(role))
		}
	}
	r.roles = r.object.end()
	essence := httptext.Essence(r.bodies.requestTypes.of(s.Request.Headers.Get("Content-Type")))
	r.merges = known(s.Method == "PATCH" && httptext.IsJSON(essence) && essence != "application/json-patch+json")
}

func (r *memberReader) values(item resource.Item, keep func(resource.Placed) bool) string {
	r.object.begin()
	for _, m := range item {
		if keep(m) {
			r.object.add(m.At, m.Text)
		}
	}
	return r.object.end()
}

// jsonObject writes objects of strings, one after another.
type jsonObject struct{ text []byte }

func (o *jsonObject) begin() { o.text = append(o.text[:0], '{') }

func (o *jsonObject) add(name string, value []byte) {
	if len(o.text) > 1 {
		o.text = append(o.text, ',')
	}
	o.text = append(schema.AppendString(o.text, name), ':')
	o.text = schema.AppendString(o.text, value)
}

func (o *jsonObject) end() string {
	o.text = append(o.text, '}')
	return string(o.text)
}
