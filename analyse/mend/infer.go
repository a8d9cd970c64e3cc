package mend

import (
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/usage"
)

// leastForRequired is how many objects of a reply must all have a member before it is called required.
const leastForRequired = 10

// infer writes a shape as a schema in the document's dialect. Values that were all null or masked show no type.
func (p *plan) infer(s *usage.Shape, d schema.Direction) *overlay.Value {
	types := s.Types
	if types&^schema.Null == 0 {
		return overlay.Object()
	}
	if p.dialect == schema.Draft2020 {
		return p.withStructure(member("type", typeValue(types)), s, types, d)
	}
	inferred := p.inferWithoutNull(s, d)
	if types&schema.Null != 0 {
		inferred.With(p.nullableKeyword(), overlay.Bool(true))
	}
	return inferred
}

func (p *plan) inferWithoutNull(s *usage.Shape, d schema.Direction) *overlay.Value {
	types := s.Types &^ schema.Null
	if p.dialect != schema.OpenAPI30 || len(types.Names()) == 1 {
		return p.withStructure(member("type", typeValue(types)), s, types, d)
	}
	// OpenAPI 3.0 has no list of types.
	alternatives := overlay.List()
	for _, t := range []schema.Type{schema.Object, schema.Array, schema.String, schema.Number, schema.Boolean} {
		if types&t != 0 {
			alternatives.Append(p.withStructure(member("type", typeValue(types&t)), s, t, d))
		}
	}
	return member("anyOf", alternatives)
}

func (p *plan) nullableKeyword() string {
	if p.isSwagger() {
		return "x-nullable"
	}
	return "nullable"
}

func typeValue(types schema.Type) *overlay.Value {
	names := types.Names()
	if len(names) == 1 {
		return overlay.Text(names[0])
	}
	return overlay.Texts(names...)
}

// withStructure adds what is inside the arrays and the objects of a shape, if those are among the types.
func (p *plan) withStructure(
	into *overlay.Value, s *usage.Shape, types schema.Type, d schema.Direction,
) *overlay.Value {
	if types&schema.Array != 0 {
		items := overlay.Object()
		if s.Items != nil {
			items = p.infer(s.Items, d)
		}
		into.With("items", items)
	}
	if types&schema.Object == 0 {
		return into
	}
	named, rest := p.tally.Members(s, d)
	properties, required := overlay.Object(), overlay.List()
	for _, m := range named {
		properties.With(m.Name, p.infer(m.Shape, d))
		if d == schema.Reply && m.Values == s.Objects && s.Objects >= leastForRequired {
			required.Append(overlay.Text(m.Name))
		}
	}
	if !required.IsEmpty() {
		into.With("required", required)
	}
	if !properties.IsEmpty() {
		into.With("properties", properties)
	}
	if rest != nil && d == schema.Reply {
		into.With("additionalProperties", p.infer(rest, d))
	}
	return into
}

// textType is the one type of a field of a query, a header or a form. Any text is a string.
func textType(s *usage.Shape) *overlay.Value {
	if len(s.Types.Names()) != 1 {
		return overlay.Text("string")
	}
	return typeValue(s.Types)
}
