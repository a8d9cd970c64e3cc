package validity

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

func (c *Checker) parameters(o *contract.Operation, route contract.Route, x *run.Exchange) {
	target, _, _ := strings.Cut(x.Target, "#")
	_, query, _ := strings.Cut(target, "?")
	if _, err := url.PathUnescape(target); err != nil || strings.Contains(query, ";") {
		// Servers differ on a stray percent sign, and on whether a semicolon separates fields.
		c.raise(Doubtful)
	}
	c.query = c.appendFields(c.query[:0], httptext.Fields(query), form)
	for _, requirement := range o.Security {
		for _, scheme := range requirement {
			if scheme.In == "query" {
				c.claim(c.query, scheme.Key)
			}
		}
	}
	// An exploded object may take whatever the other parameters leave, so those go first.
	for _, spread := range [...]bool{false, true} {
		for _, p := range o.Parameters {
			if sh := c.shapeOf(p.Schema); sh.onlyObject() == spread && c.judgement.Verdict != Invalid {
				c.parameter(p, sh, route.Operation == o, route, x, query)
			}
		}
	}
	if slices.ContainsFunc(c.query, func(f field) bool { return !f.claimed }) {
		c.raise(Doubtful)
	}
}

func (c *Checker) parameter(p *contract.Parameter, sh *shape, routed bool, route contract.Route, x *run.Exchange, query string) {
	switch p.In {
	case "path":
		if !routed {
			// The recording names an operation that the URL does not fit.
			c.raise(Unusable)
			return
		}
		c.pathParameter(p, sh, route)
	case "query":
		c.fieldParameter(p, sh, c.query, form, !c.Source.QueriesDropped && !c.mayBeRemoved(p.Name))
	case "header":
		c.headerParameter(p, sh, &x.Request)
	case "cookie":
		c.fields = c.fields[:0]
		for name, value := range x.Request.Headers.All() {
			if run.SameName(name, "Cookie") {
				c.fields = c.appendFields(c.fields, httptext.Cookies(string(value)), verbatim)
			}
		}
		k := percent
		if p.Style == "cookie" {
			k = verbatim
		}
		// A tool may have masked the whole header, names and all.
		whole := x.Request.HeadersState.Complete() && c.Source.Credentials != run.CredentialsRemoved &&
			!slices.ContainsFunc(c.fields, func(f field) bool { return mask.Holds(f.name) })
		c.fieldParameter(p, sh, c.fields, k, whole)
	case "querystring":
		c.wholeQuery(p, sh, query)
	}
}

func (c *Checker) wholeQuery(p *contract.Parameter, sh *shape, query string) {
	switch {
	case query == "":
		c.absent(p, sh, true)
	case p.ContentType == httptext.FormType:
		c.form(sh, p.Encodings, c.query, form, "query")
	default:
		c.judge(p, c.readContent(sh, p.ContentType, percent.decode(query)))
	}
	c.query = c.query[:0]
}

func (c *Checker) pathParameter(p *contract.Parameter, sh *shape, route contract.Route) {
	text, certain := route.Parameter(p.Name)
	if !certain {
		c.raise(Doubtful)
		return
	}
	if decoded := percent.decode(text); decoded == "." || decoded == ".." || strings.ContainsAny(decoded, `/\`) {
		// Many servers decode and tidy the path first, and then see another one.
		c.raise(Doubtful)
	}
	w := written{values: append(c.values[:0], text), coding: percent, delimiter: p.Delimiter(), pairs: p.Explode}
	if c.values = w.values; p.Style == "label" || p.Style == "matrix" {
		if !w.unwrap(p, sh) {
			input := place(p.In, p.Name, "")
			c.object("sent a "+input+" that is not in the "+p.Style+" style", input+": style")
			return
		}
	}
	c.judge(p, c.readParameter(p, sh, w))
}

// unwrap takes off what the label and matrix styles put around a value.
func (w *written) unwrap(p *contract.Parameter, sh *shape) bool {
	prefix, separator := ".", "."
	if p.Style == "matrix" {
		prefix, separator = ";"+p.Name+"=", ";"+p.Name+"="
		if p.Explode && sh.onlyObject() {
			prefix, separator = ";", ";"
		}
	}
	text := w.values[0]
	if !strings.HasPrefix(text, prefix) {
		// Some clients escape the style's own punctuation.
		text, w.coding = percent.decode(text), verbatim
	}
	if text == ";"+p.Name {
		text = prefix
	}
	// Before OpenAPI 3.0.4 the examples put dots between the items of an unexploded label too.
	if p.Explode || p.Style == "label" && !strings.Contains(text, ",") {
		w.delimiter = separator
	}
	var ok bool
	w.values[0], ok = strings.CutPrefix(text, prefix)
	return ok
}

// mayBeRemoved reports whether a parameter is named as a credential, in a recording that may have lost those.
func (c *Checker) mayBeRemoved(name string) bool {
	return c.Source.Credentials == run.CredentialsRemoved && mask.NamesSecret(name)
}

func (c *Checker) headerParameter(p *contract.Parameter, sh *shape, request *run.Message) {
	c.values = c.values[:0]
	for name, value := range request.Headers.All() {
		if run.SameName(name, p.Name) {
			c.values = append(c.values, string(value))
		}
	}
	if len(c.values) == 0 {
		c.absent(p, sh, c.Source.ShowsAbsence(request, p.Name) && !c.mayBeRemoved(p.Name))
		return
	}
	r := c.readParameter(p, sh, written{values: c.values, delimiter: p.Delimiter(), pairs: p.Explode, padded: true})
	if r.fails() && isLeftBlank(p, c.values) {
		r = undecided(Doubtful)
	}
	c.judge(p, r)
}

// isLeftBlank finds an optional parameter with no value. HTML forms send a blank for what was not filled in, and most
// frameworks read it as absent.
func isLeftBlank(p *contract.Parameter, values []string) bool {
	return !p.Required && !slices.ContainsFunc(values, func(v string) bool { return v != "" })
}

func (c *Checker) fieldParameter(p *contract.Parameter, sh *shape, fields []field, k coding, whole bool) {
	if r, present := c.readField(p, sh, fields, k); present {
		c.judge(p, r)
	} else {
		c.absent(p, sh, whole)
	}
}

// readField reads a parameter, or a member of a form, from the fields that belong to it.
func (c *Checker) readField(p *contract.Parameter, sh *shape, fields []field, k coding) (r reading, present bool) {
	values := c.claim(fields, p.Name)
	if len(values) > 0 {
		if values[0] == "" && len(values) == 1 && p.AllowEmpty {
			return undecided(Valid), true
		}
		if p.ContentType == "" && sh.onlyObject() && (p.Explode || p.Style == "deepObject") {
			// Such an object is never written under its own name, so the API has a way of its own.
			return undecided(Doubtful), true
		}
		w := written{values: values, coding: k, delimiter: p.Delimiter(), repeated: p.Explode}
		r = c.readParameter(p, sh, w)
		if r.fails() && isLeftBlank(p, values) {
			return undecided(Doubtful), true
		}
		return r, true
	}
	if sh.types&(schema.Object|schema.Array) == 0 {
		return r, false
	}
	members, flat := claimBracketed(fields, p.Name, sh.onlyObject())
	switch {
	case members != nil && (p.Style != "deepObject" || !flat || sh.types&schema.Object == 0):
		return undecided(Doubtful), true
	case members == nil && p.Style != "deepObject" && p.Explode && p.ContentType == "" && sh.onlyObject():
		members = claimMembers(fields, sh)
	}
	if members == nil {
		return r, false
	}
	return c.readObject(sh, members, k), true
}

func (c *Checker) readParameter(p *contract.Parameter, sh *shape, w written) reading {
	if p.ContentType != "" {
		return c.readContent(sh, p.ContentType, w.coding.decode(w.values[0]))
	}
	return c.read(sh, w)
}

func (c *Checker) absent(p *contract.Parameter, sh *shape, recorded bool) {
	switch {
	case !p.Required:
	case !recorded:
		c.raise(Hidden)
	case p.In == "query" && p.ContentType == "" && p.Explode && c.mayBeEmpty(sh):
		c.raise(Doubtful)
	default:
		input := place(p.In, p.Name, "")
		c.object("left out the required "+input, input+": required")
	}
}

// mayBeEmpty reports whether an empty array or object fits. Exploded, either leaves no trace.
func (c *Checker) mayBeEmpty(sh *shape) bool {
	empty := "[]"
	if sh.onlyObject() {
		empty = "{}"
	}
	return sh.types&scalars == 0 && c.validate(sh.schema, []byte(empty)).Verdict != schema.Invalid
}

func (c *Checker) judge(p *contract.Parameter, r reading) {
	c.raise(r.floor)
	c.take(r.result, p.Schema, p.In, p.Name)
}
