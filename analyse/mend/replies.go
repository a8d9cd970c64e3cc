package mend

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/httptext"
)

// replyKey is a response of the document, which operations may share, or a status that one operation lacks.
type replyKey struct {
	response   *tree.Node
	hasContent bool

	operation *contract.Operation
	status    int
}

// newReplies is what the replies under one key had that is not declared.
type newReplies struct {
	// witnesses are those of an undeclared status.
	witnesses
	byType ordered[string, pooled]
	// someEmpty means that some had no body, so to declare one would be as untrue as to declare none.
	someEmpty bool
}

func (p *plan) replyKeyOf(o *contract.Operation, gap *usage.Gap) replyKey {
	status, _ := strconv.Atoi(cmp.Or(gap.Location, gap.Name))
	if response := o.Response(status); response != nil {
		return replyKey{response: responseNode(p.document, o, response), hasContent: len(response.Content) > 0}
	}
	return replyKey{operation: o, status: status}
}

func (r *newReplies) take(o *contract.Operation, gap *usage.Gap) {
	switch {
	case gap.Kind == usage.Status:
		r.add(o, gap.Sent)
	case gap.Name == "":
		r.someEmpty = r.someEmpty || o.Method != "HEAD"
	case !gap.Doubted:
		r.byType.at(gap.Name).take(o, gap)
	}
}

func (p *plan) addReplies(all ordered[replyKey, newReplies]) {
	var produced ordered[*contract.Operation, ordered[string, struct{}]]
	for _, key := range all.keys {
		r := all.at(key)
		if !key.hasContent && (p.hasMalformed(r) || r.someEmpty) {
			r.byType = ordered[string, pooled]{}
		}
		if key.operation != nil {
			p.addStatus(key, r)
		} else if len(r.byType.keys) > 0 && (!p.isSwagger() || !key.hasContent) {
			p.add(key.response, edit{why: r.typesText(), update: p.withContent(overlay.Object(), r)})
		}
		for _, name := range r.byType.keys {
			for _, o := range r.byType.at(name).operations {
				produced.at(o).at(name)
			}
		}
	}
	if p.isSwagger() {
		for _, o := range produced.keys {
			p.addProduces(o, produced.at(o).keys)
		}
	}
}

// hasMalformed reports whether some of the bodies are broken JSON, which no schema is true to, and tells the user.
func (p *plan) hasMalformed(r *newReplies) bool {
	for _, name := range r.byType.keys {
		if bodies := r.byType.at(name); bodies.shape.Malformed {
			p.leave("The body is not always JSON, although its type says so, in %s. No body is declared for them.",
				bodies.text("reply"))
			return true
		}
	}
	return false
}

func (r *newReplies) typesText() string {
	var parts []string
	for _, name := range r.byType.keys {
		parts = append(parts, name+" in "+r.byType.at(name).text("reply"))
	}
	return "The body is " + strings.Join(parts, ", and ") + "."
}

// addSuccesses declares each 2xx that would otherwise loosen the schema for errors, with no body yet.
func (p *plan) addSuccesses(e *evidence) {
	for _, key := range e.successes.keys {
		p.addStatus(key, &newReplies{witnesses: *e.successes.at(key)})
	}
}

func (p *plan) addStatus(key replyKey, r *newReplies) {
	description := overlay.Text(cmp.Or(http.StatusText(key.status), "Seen in recorded traffic"))
	update := member(strconv.Itoa(key.status), p.withContent(member("description", description), r))
	e := edit{why: fmt.Sprintf("The status is %d in %s.", key.status, r.text("reply")), update: update}
	if responses := follow(p.document, key.operation.Node.Get("responses")); responses.Kind() == tree.Object {
		p.add(responses, e)
		return
	}
	e.update = member("responses", update)
	p.add(key.operation.Node, e)
}

// withContent adds the bodies to a response. In Swagger that has one schema, whatever the media type.
func (p *plan) withContent(response *overlay.Value, r *newReplies) *overlay.Value {
	if len(r.byType.keys) == 0 {
		return response
	}
	if !p.isSwagger() {
		content := overlay.Object()
		for _, name := range r.byType.keys {
			content.With(name, p.media(name, &r.byType.at(name).shape, schema.Reply))
		}
		return response.With("content", content)
	}
	var shape usage.Shape
	for _, name := range r.byType.keys {
		shape.Merge(&r.byType.at(name).shape)
	}
	if shape.Values == 0 && !httptext.IsJSON(r.byType.keys[0]) {
		shape.Types = schema.String
	}
	return response.With("schema", p.infer(&shape, schema.Reply))
}

// media declares one media type of OpenAPI 3. Only JSON and forms are read, so others get a schema
// only if they are text.
func (p *plan) media(name string, shape *usage.Shape, d schema.Direction) *overlay.Value {
	switch {
	case shape.Types != 0:
		return member("schema", p.infer(shape, d))
	case strings.HasPrefix(name, "text/") && !httptext.IsXML(name):
		return member("schema", member("type", overlay.Text("string")))
	}
	return overlay.Object()
}

// addProduces lists more media types for an operation of Swagger's. A list of its own replaces the document's.
func (p *plan) addProduces(o *contract.Operation, types []string) {
	own := o.Node.Get("produces")
	declared := cmp.Or(own, p.root.Get("produces"))
	var content contract.Content
	list := overlay.List()
	for _, n := range append([]*tree.Node{declared}, declared.Items()...) {
		if n.Text() == "" {
			continue
		}
		content = append(content, &contract.Media{Name: n.Text(), Type: httptext.Essence(n.Text())})
		if own.Kind() != tree.Array {
			list.Append(overlay.Text(n.Text()))
		}
	}
	var lacking []string
	for _, name := range types {
		if content.Media(name) == nil {
			lacking = append(lacking, name)
			list.Append(overlay.Text(name))
		}
	}
	// An operation that names no type may produce any.
	if content != nil && lacking != nil {
		why := fmt.Sprintf("%s %s answered with %s.", o.Method, o.Template, strings.Join(lacking, " and "))
		p.add(o.Node, edit{why: why, update: member("produces", list)})
	}
}
