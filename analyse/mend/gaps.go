package mend

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/httptext"
)

func witnessOf(o *contract.Operation, count int64) witnesses {
	return witnesses{count, []*contract.Operation{o}}
}

// pooled is the gaps of several operations that one edit is for.
type pooled struct {
	witnesses
	shape usage.Shape
}

func (p *pooled) take(o *contract.Operation, gap *usage.Gap) {
	p.add(o, gap.Sent)
	p.shape.Merge(&gap.Shape)
}

// ordered is a map that keeps its keys in the order that they came, so that the same runs give the same overlay.
type ordered[K comparable, V any] struct {
	keys   []K
	values map[K]*V
}

func (o *ordered[K, V]) at(key K) *V {
	if o.values == nil {
		o.values = map[K]*V{}
	}
	if o.values[key] == nil {
		o.keys = append(o.keys, key)
		o.values[key] = new(V)
	}
	return o.values[key]
}

// addGaps declares what the traffic has and the document lacks.
func (p *plan) addGaps(e *evidence) {
	var members ordered[*tree.Node, newMembers]
	var replies ordered[replyKey, newReplies]
	for _, o := range p.document.Operations {
		var bodies []*usage.Gap
		for _, gap := range p.tally.Gaps(o) {
			switch {
			case gap.Owner != nil:
				members.at(gap.Owner).take(o, gap)
			case gap.Kind == usage.Status || gap.Kind == usage.ReplyType:
				replies.at(p.replyKeyOf(o, gap)).take(o, gap)
			case gap.Doubted:
			case gap.Kind == usage.Parameter:
				p.addParameter(o, gap)
			case gap.Kind == usage.RequestType:
				bodies = append(bodies, gap)
			}
		}
		p.addRequestBody(o, bodies)
	}
	for _, m := range e.order {
		if m.forbidsMembers() {
			p.takeForbidden(members.at(m.schema), m)
		}
	}
	if members.keys != nil {
		joined := p.findJoins()
		for _, owner := range members.keys {
			p.addMembers(owner, members.at(owner), joined)
		}
	}
	p.addReplies(replies)
}

func (p *plan) addParameter(o *contract.Operation, gap *usage.Gap) {
	name := gap.Name
	if gap.Location == "header" {
		name = http.CanonicalHeaderKey(name)
	}
	declared := p.parameter(name, gap.Location, textType(&gap.Shape), gap.Repeated && gap.Location != "header")
	why := fmt.Sprintf("The parameter %q is in %s.", name, witnessOf(o, gap.Sent).text("served request"))
	p.add(o.Node, edit{why: why, update: member("parameters", overlay.List(declared))})
}

// addRequestBody declares a body where there is none. To add a media type to one would let more requests pass.
func (p *plan) addRequestBody(o *contract.Operation, types []*usage.Gap) {
	if len(types) == 0 {
		return
	}
	var all pooled
	content, names := overlay.Object(), overlay.List()
	for _, gap := range types {
		if o.Body != nil {
			p.leave("The body is %s, which is not declared, in %s. Declare that by hand if it is meant to be taken.",
				gap.Name, witnessOf(o, gap.Sent).text("served request"))
		}
		all.take(o, gap)
		content.With(gap.Name, p.media(gap.Name, &gap.Shape, schema.Request))
		names.Append(overlay.Text(gap.Name))
	}
	if o.Body != nil || o.Method == "GET" || o.Method == "HEAD" {
		return
	}
	e := edit{why: "There is a body in " + all.text("served request") + "."}
	e.update = member("requestBody", member("content", content))
	if p.isSwagger() {
		e.update = member("parameters", p.swaggerBody(types, &all.shape)).With("consumes", names)
		if o.Node.Get("consumes") != nil {
			// It was about no body, and may not fit this one.
			e.remove = []string{"consumes"}
		}
	}
	p.add(o.Node, e)
}

func (p *plan) swaggerBody(types []*usage.Gap, shape *usage.Shape) *overlay.Value {
	if slices.ContainsFunc(types, func(gap *usage.Gap) bool { return !httptext.IsForm(gap.Name) }) {
		body := overlay.Object().With("name", overlay.Text("body")).With("in", overlay.Text("body"))
		return overlay.List(body.With("schema", p.infer(shape, schema.Request)))
	}
	list := overlay.List()
	fields, _ := p.tally.Members(shape, schema.Request)
	for _, field := range fields {
		list.Append(p.parameter(field.Name, usage.InForm, textType(field.Shape), false))
	}
	return list
}

// newMembers are those that one schema lacks, in any operation and either direction.
type newMembers struct {
	byName ordered[string, newMember]
	closed bool
}

type newMember struct {
	pooled
	// These say where it was seen and not doubted.
	inReply, inRequest bool
}

func (all *newMembers) take(o *contract.Operation, gap *usage.Gap) {
	all.closed = gap.Closed
	if gap.Closed && gap.Kind == usage.RequestMember {
		// The API took what its document forbids, and that is a fault.
		return
	}
	m := all.byName.at(gap.Name)
	m.take(o, gap)
	m.inReply = m.inReply || !gap.Doubted && gap.Kind == usage.ReplyMember
	m.inRequest = m.inRequest || !gap.Doubted && gap.Kind == usage.RequestMember
}

// takeForbidden adds the members that break a closed schema. Those in a value that fits no alternative, in a tuple or
// beside patternProperties are no gaps, so only the validator has met them.
func (p *plan) takeForbidden(all *newMembers, m *misfit) {
	all.closed = true
	m.shape.Objects = m.count
	named, rest := p.tally.Members(&m.shape, schema.Reply)
	if rest != nil {
		named = append(named, usage.NamedShape{Name: usage.AnyName, Shape: rest})
	}
	for _, forbidden := range named {
		added := all.byName.at(forbidden.Name)
		if added.count == 0 {
			added.witnesses = witnesses{min(m.count, forbidden.Values), m.operations}
			added.inReply = forbidden.Name != usage.AnyName
		}
		if added.shape.Types|forbidden.Types != added.shape.Types {
			added.shape.Merge(forbidden.Shape)
		}
	}
}

func (p *plan) addMembers(owner *tree.Node, all *newMembers, joined joins) {
	var rest pooled
	for _, name := range all.byName.keys {
		m := all.byName.at(name)
		noun, direction := "reply", schema.Reply
		switch {
		case m.inRequest && m.inReply:
			noun, direction = "message", schema.Request
		case m.inRequest:
			noun, direction = "served request", schema.Request
		case !m.inReply:
			rest.add(m.operations[0], max(0, m.count-rest.count))
			rest.shape.Merge(&m.shape)
			continue
		}
		why, inferred := fmt.Sprintf("The member %q is in %s.", name, m.text(noun)), p.infer(&m.shape, direction)
		if joined.declare(owner, name) {
			why += " It gets no type, since a schema that is joined to this one declares its own."
			inferred = overlay.Object()
		}
		p.add(owner, edit{why: why, loosens: all.closed, update: member("properties", member(name, inferred))})
	}
	if all.closed && rest.count > 0 {
		keyword := "additionalProperties"
		if owner.Get(keyword) == nil {
			keyword = "unevaluatedProperties"
		}
		p.add(owner, edit{
			why: "Members whose names are data are in at least " + rest.text("reply") + ".", loosens: true,
			remove: []string{keyword}, update: member(keyword, p.infer(&rest.shape, schema.Reply)),
		})
	}
}
