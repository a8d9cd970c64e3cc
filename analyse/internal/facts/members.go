package facts

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
)

// memberFacts hold members as JSON objects of digests.
type memberFacts struct {
	shown, sent, expected, readOnly, writable string
	// unread is why the members are not known, as a rule's reason.
	unread                         string
	item, deleted, merges, renames truth
}

type memberReader struct {
	memberFacts
	bodyReader
	// enveloped reads within a member, while the members around it are in use.
	enveloped bodyReader
	types     lastText
	validator schema.Validator
	declared  map[declaredPlace]*declaredMembers
	buffer    []byte
}

// memberProbe reads what a PUT or PATCH sent and what a GET showed.
func memberProbe(*setting) ([]column, func(*subject)) {
	r := &memberReader{declared: map[declaredPlace]*declaredMembers{}, validator: schema.Validator{FirstOnly: true}}
	return []column{
		text("body_doubt", "Why the members that a PUT or PATCH sent, or a GET showed, are not known: bodyNotRecorded, tooManyMembers (over 500) or repeatedMember.", &r.unread),
		text("shown_members", "The top-level members that a GET showed, as JSON. A value is a letter for its type, then a hash unless it is empty.", &r.shown),
		flag("shows_item", "Whether that GET names one item: its template ends in a parameter or, with none, its path in an id.", &r.item),
		flag("shows_deleted", "Whether the body marks the resource as deleted.", &r.deleted),
		text("sent_members", "The members that a PUT or PATCH sent, in the same form.", &r.sent),
		text("expected_members", "Those of them that a read should now show.", &r.expected),
		text("read_only_members", "Those of them that the schema marks readOnly.", &r.readOnly),
		text("writable_members", "The members that the schemas of both the write and the GET declare, each with its default.", &r.writable),
		flag("merges", "Whether a PATCH was sent as JSON or as a JSON merge patch.", &r.merges),
		flag("renames", "Whether the write gave another value to the parameter that ends its path.", &r.renames),
	}, r.observe
}

func (r *memberReader) observe(s *subject) {
	r.memberFacts = memberFacts{}
	switch {
	case s.step == reading && s.Status/100 == 2:
		r.observeRead(s)
	case replaces(s.Method) && (s.step == refused || s.step == writing && s.Status/100 == 2):
		r.observeWrite(s)
	}
}

func (r *memberReader) observeRead(s *subject) {
	var members []member
	if r.unread = "bodyNotRecorded"; s.Reply.BodyState.Complete() {
		var usable bool
		if members, usable = r.read(httptext.Essence(r.types.of(s.Reply.Headers.Get("Content-Type"))), s.Reply.Body); usable {
			r.shown = r.object(members, func(m member) bool { return m.kind != 'z' })
		}
		r.unread = r.doubt
	}
	last := lastSegment(s.path)
	if s.operation != nil {
		r.item = known(lastParameter(s.operation.Template) != "")
	} else if strings.ContainsAny(last, "0123456789") {
		r.item = yes
	}
	r.deleted = known(hasDeletionTimestamp(s.Reply.Body))
	for _, m := range members {
		if marksDeletion(m) || r.envelopesDeletion(m) {
			r.deleted = yes
		}
		if r.item == unknown && m.kind == 's' && m.digest == r.ofText(httptext.AppendDecoded(nil, last)) {
			r.item = yes
		}
	}
}

func (r *memberReader) observeWrite(s *subject) {
	if !s.Request.BodyState.Complete() || s.Request.Headers.Get("Content-Encoding") != nil {
		r.unread = "bodyNotRecorded"
		return
	}
	essence := httptext.Essence(r.types.of(s.Request.Headers.Get("Content-Type")))
	members, usable := r.read(essence, s.Request.Body)
	if r.unread = r.doubt; !usable || len(members) == 1 && members[0].name == "[]" || len(s.Request.Body) == 0 {
		return
	}
	declared := r.declaredFor(s.operation, essence)
	r.sent, r.writable = r.object(members, func(member) bool { return true }), declared.writable
	if s.step == refused {
		return
	}
	r.merges = known(s.Method == "PATCH" && (essence == "application/json" || essence == "application/merge-patch+json"))
	r.readOnly = r.object(members, func(m member) bool { return declared.byName[m.name].ReadOnly })
	r.expected = r.object(members, func(m member) bool { return r.isExpected(m, declared, httptext.IsJSON(essence)) })
	here := r.ofText(httptext.AppendDecoded(nil, lastSegment(s.path)))
	for _, m := range members {
		if m.name == declared.parameter && m.hash != here.hash {
			r.renames = yes
		}
	}
}

func (r *memberReader) isExpected(m member, d *declaredMembers, isJSON bool) bool {
	declared, listed := d.byName[m.name]
	if m.managed || m.name == d.parameter || declared.ReadOnly || declared.WriteOnly || !listed && len(d.byName) > 0 || !strings.ContainsRune("nbs", rune(m.kind)) {
		return false
	}
	if !isJSON {
		// A form has many ways to write a boolean.
		mayBeBoolean := listed && declared.Schema.Types()&^schema.Null == schema.Boolean ||
			!listed && slices.Contains([]string{"on", "off", "yes", "no", "false", "1"}, strings.ToLower(string(m.value)))
		return isPlain(m.value) && (m.kind == 'b' || !mayBeBoolean)
	}
	// What becomes of a value that is off its schema is another kind of fault.
	if listed && r.validator.Validate(declared.Schema, m.value, schema.Request).Verdict != schema.Valid {
		return false
	}
	if m.kind == 's' {
		return isPlain(httptext.JSONString(m.value))
	}
	return isPlain(m.value)
}

// object writes some of the members as JSON.
func (r *memberReader) object(members []member, keep func(member) bool) string {
	text := append(r.buffer[:0], '{')
	for _, m := range members {
		if keep(m) {
			if len(text) > 1 {
				text = append(text, ',')
			}
			text = append(m.append(append(append(text, m.quoted...), ':', '"')), '"')
		}
	}
	r.buffer = append(text, '}')
	return string(r.buffer)
}

// declaredMembers is what the document says of the body of a write.
type declaredMembers struct {
	byName    map[string]schema.Member
	writable  string
	parameter string
}

func (r *memberReader) declaredFor(operation *contract.Operation, essence string) *declaredMembers {
	var media *contract.Media
	if operation != nil && operation.Body != nil {
		media = operation.Body.Media(essence)
	}
	if media == nil {
		operation = nil
	}
	place := declaredPlace{operation, media}
	if r.declared[place] == nil {
		r.declared[place] = r.describe(place)
	}
	return r.declared[place]
}

// declaredPlace has both, since operations can share a request body.
type declaredPlace struct {
	operation *contract.Operation
	media     *contract.Media
}

func (r *memberReader) describe(place declaredPlace) *declaredMembers {
	d := &declaredMembers{byName: map[string]schema.Member{}, parameter: "id"}
	if place.media == nil {
		return d
	}
	d.parameter = lastParameter(place.operation.Template)
	shown := shownBy(place.operation.Path.Operation("GET"))
	var writable []member
	for _, m := range place.media.Schema.Members() {
		m.ReadOnly, m.WriteOnly = m.ReadOnly || shown[m.Name].ReadOnly, m.WriteOnly || shown[m.Name].WriteOnly
		d.byName[m.Name] = m
		name := describeName(m.Name)
		if _, readable := shown[m.Name]; readable && !m.ReadOnly && !m.WriteOnly && !name.managed && !name.volatile && m.Name != d.parameter {
			writable = append(writable, member{name, r.ofText([]byte(m.Schema.Default().Text())), nil})
		}
	}
	d.writable = r.object(writable, func(member) bool { return true })
	return d
}

// shownBy lists the members that a GET, which may be nil, declares for its 200.
func shownBy(get *contract.Operation) map[string]schema.Member {
	shown := map[string]schema.Member{}
	if get != nil && get.Response(200) != nil {
		for _, media := range get.Response(200).Content {
			for _, m := range media.Schema.Members() {
				shown[m.Name] = m
			}
		}
	}
	return shown
}
