package mend

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/report"
)

// methods are those that every version of OpenAPI has a place for.
var methods = []string{"GET", "PUT", "POST", "DELETE", "HEAD", "PATCH"}

// mostOperations is more than the largest APIs have. Beyond it, identifiers were surely taken for words.
const mostOperations = 2000

// addOperations declares each operation that was served, with nothing yet but the parameters of its path.
func (p *plan) addOperations() {
	braces := regexp.MustCompile(`\{[^}]*\}`)
	// OpenAPI forbids two paths that differ only in the names of their parameters.
	byForm := map[string]*contract.Path{}
	for _, path := range slices.Backward(p.document.Paths) {
		byForm[braces.ReplaceAllString(path.Template, "{}")] = path
	}
	routes := p.tally.Routes()
	if len(routes) > mostOperations {
		p.leave("The API served %s that the document lacks. Only the %s most called are declared.",
			report.Counted(len(routes), "operation"), report.Number(mostOperations))
		slices.SortStableFunc(routes, func(a, b usage.Route) int { return cmp.Compare(b.Sent, a.Sent) })
		routes = routes[:mostOperations]
	}
	for _, route := range routes {
		requests := report.Counted(route.Sent, "request")
		why := fmt.Sprintf("The API served %s to %s %s.", requests, route.Method, route.Template)
		switch {
		case route.Outside:
			p.leave("%s That is outside the document's base path.", why)
			continue
		case !slices.Contains(methods, route.Method):
			p.leave("%s OpenAPI has no place for the method.", why)
			continue
		}
		template := braces.ReplaceAllStringFunc(route.Template, numberer())
		var item *tree.Node
		if path := byForm[braces.ReplaceAllString(template, "{}")]; path != nil {
			template = path.Template
			item = follow(p.document, follow(p.document, p.root.Get("paths")).Get(template))
		}
		operation := overlay.Object().
			With("parameters", p.pathParameters(braces.FindAllString(template, -1), item)).
			With("responses", overlay.Object())
		update := member(strings.ToLower(route.Method), operation)
		switch paths := follow(p.document, p.root.Get("paths")); {
		case item.Get(strings.ToLower(route.Method)).Kind() > tree.Null:
			p.leave("%s The document has that operation, but for another server or with a flaw.", why)
		case item.Kind() == tree.Object:
			p.add(item, edit{why: why, update: update})
		case paths.Kind() == tree.Object:
			p.add(paths, edit{why: why, update: member(template, update)})
		default:
			p.add(p.root, edit{why: why, update: member("paths", member(template, update))})
		}
	}
}

// numberer returns a function that tells apart the parameters of one path: {id}, {id2} and so on.
func numberer() func(string) string {
	uses := map[string]int{}
	return func(braced string) string {
		uses[braced]++
		if uses[braced] == 1 {
			return braced
		}
		return strings.TrimSuffix(braced, "}") + strconv.Itoa(uses[braced]) + "}"
	}
}

// pathParameters declares those that the path's own item does not. It is nil if there are none.
func (p *plan) pathParameters(braced []string, item *tree.Node) *overlay.Value {
	list := overlay.List()
	for _, text := range braced {
		name := strings.Trim(text, "{}")
		declares := func(n *tree.Node) bool {
			n = follow(p.document, n)
			return n.Get("in").Text() == "path" && n.Get("name").Text() == name
		}
		if !slices.ContainsFunc(item.Get("parameters").Items(), declares) {
			list.Append(p.parameter(name, "path", overlay.Text("string"), false).With("required", overlay.Bool(true)))
		}
	}
	if list.IsEmpty() {
		return nil
	}
	return list
}

// parameter declares a parameter with one type, or a list of such values that repeats the name.
func (p *plan) parameter(name, in string, valueType *overlay.Value, repeated bool) *overlay.Value {
	declared := overlay.Object().With("name", overlay.Text(name)).With("in", overlay.Text(in))
	// In Swagger a parameter is its own schema.
	values := declared
	if !p.isSwagger() {
		values = overlay.Object()
		declared.With("schema", values)
	}
	if !repeated {
		values.With("type", valueType)
		return declared
	}
	values.With("type", overlay.Text("array")).With("items", member("type", valueType))
	if p.isSwagger() {
		declared.With("collectionFormat", overlay.Text("multi"))
	}
	return declared
}
