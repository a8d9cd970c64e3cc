package mend

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// limits are the keywords that are dropped when a reply breaks them. A new limit would be a recorded value.
var limits = []string{
	"minLength", "maxLength", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
}

// addMisfits loosens each schema by as little as lets the replies pass.
func (p *plan) addMisfits(e *evidence) {
	discriminators := sync.OnceValue(p.discriminators)
	for _, m := range e.order {
		seen := m.text("reply")
		switch {
		case m.keyword == "type":
			p.addTypes(m, e.misfits[misfitKey{schema: m.schema, keyword: "oneOf"}] != nil)
		case m.keyword == "enum" || m.keyword == "const":
			p.addValues(m)
		case m.keyword == "required" && slices.Contains(discriminators()[m.schema], m.member):
			p.leave("The member %q is missing from %s, but a discriminator must be required.", m.member, seen)
		case m.keyword == "required":
			why := fmt.Sprintf("The member %q is missing from %s.", m.member, seen)
			p.add(m.schema, edit{why: why, loosens: true, optional: m.member})
		case m.keyword == "oneOf":
			why := "The alternatives are not told apart in " + seen + "."
			p.add(m.schema, edit{why: why, loosens: true, overlapping: true})
		case m.forbidsMembers():
			// They are declared with the gaps.
		case slices.Contains(limits, m.keyword):
			p.dropLimit(m)
		default:
			p.leave("%s at %s is broken by %s.", m.keyword, p.document.Files().Location(m.schema), seen)
		}
	}
	for _, o := range p.document.Operations {
		if count := e.malformed[o]; count > 0 {
			p.leave("The body is not JSON, although its type says so, in %s.", witnessOf(o, count).text("reply"))
		}
		if count := e.untyped[o]; count > 0 {
			p.leave("The body has no Content-Type in %s.", witnessOf(o, count).text("reply"))
		}
	}
}

func (p *plan) dropLimit(m *misfit) {
	remove := []string{m.keyword}
	// In draft 4 a bound is made exclusive by a flag, which means nothing without it.
	flag := "exclusiveM" + m.keyword[1:]
	if m.schema.Get(flag).Kind() == tree.Bool {
		remove = append(remove, flag)
	}
	why := fmt.Sprintf("%s does not hold in %s.", m.keyword, m.text("reply"))
	p.add(m.schema, edit{why: why, loosens: true, remove: remove})
}

func isComposed(n *tree.Node) bool {
	return slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf", "not", "if"}, func(keyword string) bool {
		return n.Get(keyword) != nil
	})
}

// onlyChoice returns "anyOf" or "oneOf" if that is all that decides which types a schema lets pass.
func onlyChoice(n *tree.Node) string {
	var found []string
	for _, keyword := range []string{"anyOf", "oneOf", "type", "$ref", "allOf", "not", "if", "enum", "const"} {
		if n.Get(keyword) != nil {
			found = append(found, keyword)
		}
	}
	if len(found) == 1 && (found[0] == "anyOf" || found[0] == "oneOf") {
		return found[0]
	}
	return ""
}

// addTypes lets a schema take the types that it lacks. overlaps means that its oneOf is to become an anyOf.
func (p *plan) addTypes(m *misfit, overlaps bool) {
	n, types := m.schema, m.shape.Types
	if types == 0 {
		// Only masked values were of the wrong type, and a mask is always a string.
		return
	}
	why := fmt.Sprintf("The value is %s in %s.", strings.Join(types.Names(), " or "), m.text("reply"))
	e := edit{why: why, loosens: true, update: overlay.Object()}
	// Before OpenAPI 3.1 null is no type, and has a keyword of its own.
	byKeyword := types&schema.Null != 0 && p.dialect != schema.Draft2020
	if byKeyword {
		types &^= schema.Null
	}
	hasValues := n.Get("enum") != nil || n.Get("const") != nil
	isPlain := !isComposed(n) && (!hasValues || types == schema.Null && n.Get("const") == nil)
	isWiderNumber := types == schema.Fraction && n.Get("type").Text() == "integer"
	switch choice := onlyChoice(n); {
	case types == 0:
		e.inherit = n.Get("$ref") != nil
	case isWiderNumber || isPlain && p.dialect != schema.OpenAPI30:
		p.widenType(&e, m, types)
	case p.isSwagger():
		p.leave("%s Swagger 2.0 cannot say so at %s.", why, p.document.Files().Location(n))
		return
	case choice != "" && overlaps:
		e.update.With("anyOf", overlay.List(p.inferAlternative(&m.shape)))
	case choice != "":
		e.update.With(choice, overlay.List(p.inferAlternative(&m.shape)))
	default:
		e.alternative = p.inferAlternative(&m.shape)
	}
	if byKeyword {
		e.update.With(p.nullableKeyword(), overlay.Bool(true))
	}
	if m.shape.Types&schema.Null != 0 && n.Get("enum") != nil && e.alternative == nil && !listsNull(n) {
		e.update.With("enum", overlay.List(overlay.Null()))
	}
	p.add(n, e)
}

func listsNull(n *tree.Node) bool {
	return slices.ContainsFunc(n.Get("enum").Items(), func(value *tree.Node) bool { return value.Kind() == tree.Null })
}

func (p *plan) inferAlternative(s *usage.Shape) *overlay.Value {
	switch {
	case s.Types == schema.Null:
		return member("type", typeValue(schema.Null))
	case p.dialect == schema.OpenAPI30:
		return p.inferWithoutNull(s, schema.Reply)
	}
	return p.infer(s, schema.Reply)
}

// widenType adds to the keyword type. The other keywords can stay, since each holds only for values of its own type.
func (p *plan) widenType(e *edit, m *misfit, added schema.Type) {
	declared := m.schema.Get("type")
	var names []string
	for _, n := range append([]*tree.Node{declared}, declared.Items()...) {
		if n.Kind() == tree.String && (n.Text() != "integer" || added&schema.Fraction == 0) {
			names = append(names, n.Text())
		} else if n.Kind() == tree.Null {
			names = append(names, "null")
		}
	}
	names = append(names, added.Names()...)
	if len(names) == 1 && declared.Kind() == tree.String {
		e.update.With("type", overlay.Text(names[0]))
	} else {
		// An update would be appended to a list, and implementations differ on a list that replaces a string.
		e.remove = append(e.remove, "type")
		e.update.With("type", overlay.Texts(names...))
	}
	if added&schema.Fraction != 0 && strings.HasPrefix(m.schema.Get("format").Text(), "int") {
		e.remove = append(e.remove, "format")
	}
	if m.schema.Get("items") != nil {
		added &^= schema.Array
	}
	if m.schema.Get("properties") != nil || m.schema.Get("additionalProperties") != nil {
		added &^= schema.Object
	}
	p.withStructure(e.update, &m.shape, added, schema.Reply)
}

func (p *plan) addValues(m *misfit) {
	n, seen := m.schema, m.text("reply")
	values := overlay.List()
	if m.keyword == "const" {
		values.Append(overlay.From(n.Get("const")))
	}
	for _, text := range m.values {
		value := enumValue(n, []byte(text))
		if value == nil {
			p.leave("The %s at %s lacks a value that is too large or too secret to write, in %s.",
				m.keyword, p.document.Files().Location(n), seen)
			return
		}
		values.Append(value)
	}
	why := fmt.Sprintf("The %s lacks what is in %s.", m.keyword, seen)
	e := edit{why: why, loosens: true, update: member("enum", values)}
	if m.keyword == "const" {
		e.remove = []string{"const"}
	}
	if len(m.values) > mostValues {
		// So many values are no list. The type must stay, or anything would pass.
		why = fmt.Sprintf("Over %d other values are in %s.", mostValues, seen)
		e = edit{why: why, loosens: true, remove: []string{m.keyword}}
		if n.Get("type") == nil {
			e.update = member("type", typeValue(typesOf(m)))
		}
	}
	p.add(n, e)
}

// typesOf gives the types of the values that an enum has and lacks.
func typesOf(m *misfit) (types schema.Type) {
	for _, text := range m.values {
		types |= schema.TypeOf([]byte(text))
	}
	for _, value := range m.schema.Get("enum").Items() {
		types |= schema.TypeOf(value.JSON())
	}
	return types
}

// longestValue is more than any value that an enum is meant to hold.
const longestValue = 200

// enumValue is nil for a recorded value that must not be written into the enum of the schema n.
func enumValue(n *tree.Node, text []byte) *overlay.Value {
	name := n.Name()
	switch t := schema.TypeOf(text); {
	case t == schema.Null:
		return overlay.Null()
	case t == schema.Boolean:
		return overlay.Bool(string(text) == "true")
	case len(text) > longestValue || t&(schema.Array|schema.Object) != 0 || mask.NamesSecret(name):
		return nil
	case t != schema.String:
		return overlay.Number(string(text))
	}
	if decoded := string(httptext.JSONString(text)); !usage.IsSecret(decoded) {
		return overlay.Text(decoded)
	}
	return nil
}
