package mend

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// evidence is all that the traffic says against one document.
type evidence struct {
	document *contract.Document
	tally    *usage.Tally
	// order lists the misfits as they were first met.
	misfits map[misfitKey]*misfit
	order   []*misfit
	// These count the replies that no document could be true to: broken JSON, and a body with no media type.
	malformed, untyped map[*contract.Operation]int64
	// successes counts the replies of each 2xx that only a response for errors covers.
	successes ordered[replyKey, witnesses]

	validator schema.Validator
	replies   int64
}

// misfitKey is a keyword of one schema. member is the one that is missing, for "required".
type misfitKey struct {
	schema          *tree.Node
	keyword, member string
}

// misfit is the replies that break one keyword.
type misfit struct {
	misfitKey
	witnesses
	// shape is that of the values of a wrong type, or of the forbidden members. values are those that an enum lacks,
	// as JSON.
	shape  usage.Shape
	values []string
	// lastReply keeps a reply from being counted twice.
	lastReply int64
}

// mostValues is how many values an enum may lack and still be one.
const mostValues = 20

// witnesses are the exchanges that an edit rests on.
type witnesses struct {
	count      int64
	operations []*contract.Operation
}

func (w *witnesses) add(o *contract.Operation, count int64) {
	w.count += count
	if !slices.Contains(w.operations, o) {
		w.operations = append(w.operations, o)
	}
}

// text reads as in "12 replies of GET /pets and 2 more operations".
func (w witnesses) text(noun string) string {
	first := w.operations[0]
	text := fmt.Sprintf("%s of %s %s", report.Counted(w.count, noun), first.Method, first.Template)
	if more := len(w.operations) - 1; more > 0 {
		text += " and " + report.Counted(more, "more operation")
	}
	return text
}

// checkReply notes each way in which a reply is off its schema.
func (e *evidence) checkReply(x *run.Exchange, o *contract.Operation) {
	if o == nil || len(x.Reply.Body) == 0 || !usage.IsEvidence(x, o) {
		return
	}
	contentType := string(x.Reply.Headers.Get("Content-Type"))
	if contentType == "" && x.Reply.HeadersState.Complete() {
		e.untyped[o]++
	}
	response := o.Response(x.Status)
	if response == nil {
		return
	}
	if x.Succeeded() && isForErrors(o, response) {
		e.successes.at(replyKey{operation: o, status: x.Status}).add(o, 1)
		return
	}
	media := response.Media(contentType)
	if media == nil && e.document.Dialect() == schema.Swagger2 && len(response.Content) > 0 {
		// Once the operation produces this type too, the response's one schema will apply to it.
		media = response.Content[0]
	}
	if !usage.IsHeldToSchema(&x.Reply, media) {
		return
	}
	e.replies++
	verdict := e.validator.Breaches(media.Schema, x.Reply.Body, func(b schema.Breach) {
		if b.Site == nil {
			b.Site = e.schemaOf(o, response, media)
		}
		e.note(o, b, x.Reply.Body)
	})
	if verdict == schema.NotJSON {
		e.malformed[o]++
	}
}

// isForErrors reports whether a response is the default of an operation that declares its success apart.
func isForErrors(o *contract.Operation, r *contract.Response) bool {
	isSuccess := func(other *contract.Response) bool { return other.Status[0] == '2' }
	return r.Status == "default" && slices.ContainsFunc(o.Responses, isSuccess)
}

func follow(d *contract.Document, n *tree.Node) *tree.Node {
	// A reference that leads nowhere is already among the document's issues.
	target, _ := d.Files().Follow(n)
	return target
}

func responseNode(d *contract.Document, o *contract.Operation, r *contract.Response) *tree.Node {
	return follow(d, follow(d, o.Node.Get("responses")).Get(r.Status))
}

func (e *evidence) schemaOf(o *contract.Operation, r *contract.Response, media *contract.Media) *tree.Node {
	holder := responseNode(e.document, o, r)
	if e.document.Dialect() != schema.Swagger2 {
		holder = follow(e.document, holder.Get("content").Get(media.Name))
	}
	return holder.Get("schema")
}

func (e *evidence) note(o *contract.Operation, b schema.Breach, body []byte) {
	key := misfitKey{b.In, b.Keyword, b.Member}
	if b.Keyword == "type" {
		key.schema = e.placeForType(b)
	}
	m := e.misfits[key]
	if m == nil {
		m = &misfit{misfitKey: key}
		e.misfits[key] = m
		e.order = append(e.order, m)
	}
	if m.lastReply != e.replies {
		m.lastReply = e.replies
		m.add(o, 1)
	}
	if m.forbidsMembers() && b.Value != nil {
		e.tally.LearnMember(&m.shape, nameBefore(body, b.Value), b.Value)
	}
	switch b.Keyword {
	case "type":
		e.tally.Learn(&m.shape, b.Value)
	case "enum", "const":
		m.addValue(string(b.Value))
	}
}

// addValue keeps a value once, however it is written, since an enum must not repeat one.
func (m *misfit) addValue(text string) {
	if len(m.values) > mostValues || slices.Contains(m.values, text) {
		return
	}
	if !slices.ContainsFunc(m.values, func(known string) bool { return isSameValue(known, text) }) {
		m.values = append(m.values, text)
	}
}

// isSameValue compares two JSON values. It knows that 2.0 is 2, and that "a\/b" is "a/b".
func isSameValue(a, b string) bool {
	if strings.HasPrefix(a, `"`) && strings.HasPrefix(b, `"`) {
		return bytes.Equal(httptext.JSONString([]byte(a)), httptext.JSONString([]byte(b)))
	}
	// A float64 would take neighbouring large integers for one.
	const bits = 256
	x, isNumber := new(big.Float).SetPrec(bits).SetString(a)
	y, isNumberToo := new(big.Float).SetPrec(bits).SetString(b)
	return isNumber && isNumberToo && x.Cmp(y) == 0
}

// nameBefore reads the name of the member whose value is a slice of the body.
func nameBefore(body, value []byte) []byte {
	before := body[:cap(body)-cap(value)]
	end := bytes.LastIndexByte(before, '"')
	start := bytes.LastIndexByte(before[:end], '"')
	// A quote within the name has a backslash before it, which the opening one never has.
	for before[start-1] == '\\' {
		start = bytes.LastIndexByte(before[:start], '"')
	}
	return httptext.JSONString(before[start : end+1])
}

// forbidsMembers reports whether the replies have members that the schema does not list and does not allow.
func (m *misfit) forbidsMembers() bool {
	return m.keyword == "additionalProperties" || m.keyword == "unevaluatedProperties"
}

// placeForType chooses the schema that is to take another type. A shared schema of a plain value is changed itself.
// That of an object is not, since a member that may be null says nothing of the object's other uses.
func (e *evidence) placeForType(b schema.Breach) *tree.Node {
	got := schema.TypeOf(b.Value)
	isShared := b.Site.Get("$ref") != nil && follow(e.document, b.Site) == b.In
	isObject := b.In.Get("type").Text() == "object" || b.In.Get("properties") != nil || isComposed(b.In)
	switch {
	case b.Site == nil, got == schema.Fraction && b.In.Get("type").Text() == "integer", isShared && !isObject:
		return b.In
	case got != schema.Null && e.document.Dialect() == schema.Swagger2:
		// Swagger has no choice to put beside a reference.
		return b.In
	}
	return b.Site
}
