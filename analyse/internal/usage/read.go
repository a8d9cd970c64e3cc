package usage

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// reader finds the items and the gaps that one exchange shows. It is for one goroutine.
type reader struct {
	// see is given a member's value too, if that is JSON.
	see func(item *Item, value []byte)
	// miss is nil if gaps are not wanted.
	miss func(key gapKey, value sample)
	// credentials and headers hold, in lower case, the names of the document's credentials and header parameters.
	credentials, headers map[string]bool
	// ownHeaders holds what mayBeOwnHeader has answered.
	ownHeaders map[string]bool

	walker
}

func (r *reader) read(x *run.Exchange, o *operation) {
	r.see(o.self, nil)
	r.readRequest(x, o)
	if x.Status != 0 {
		r.readReply(x, o)
	}
}

// note records which parts of a message the recording has.
func (o *operation) note(m *run.Message, headers, body part) {
	o.needed |= headers | body
	if m.HeadersState != run.NotRecorded || len(m.Headers) > 0 {
		o.recorded |= headers
	}
	if m.BodyState.Complete() {
		o.recorded |= body
	}
}

// showsIntendedInput reports whether the API served a request that its sender meant to be served.
func showsIntendedInput(x *run.Exchange) bool {
	return x.Succeeded() && x.Intent != run.RefusalExpected && x.Intent != run.Pushing
}

func (r *reader) readRequest(x *run.Exchange, o *operation) {
	o.note(&x.Request, requestHeaders, requestBody)
	r.start(schema.Request, "", r.miss != nil && x.Succeeded() && !o.RequestInPart)
	contentType := string(x.Request.Headers.Get("Content-Type"))
	if item := o.requestTypes.find(contentType); item != nil {
		r.see(item, nil)
	}
	r.readParameters(x, o)
	if len(x.Request.Body) == 0 {
		return
	}
	var media *contract.Media
	if o.Body != nil {
		media = o.Body.Media(contentType)
	}
	// Some clients send an empty object with every request.
	if media == nil && r.wantsGaps && string(x.Request.Body) != "{}" {
		r.missType(Thing{Kind: RequestType}, contentType, &x.Request)
	}
	top := o.bodies[media]
	switch {
	case o.takes(InForm):
		for name, value := range httptext.Form(contentType, x.Request.Body) {
			r.readField(o, InForm, name, value)
		}
	case top == nil:
	case httptext.IsForm(httptext.Essence(contentType)):
		r.walkForm(top, contentType, x.Request.Body)
	case x.Request.BodyState != run.Cut:
		r.walk([]*place{top}, x.Request.Body)
	}
}

func (o *operation) takes(location string) bool {
	return slices.ContainsFunc(o.parameters, func(p *parameter) bool { return p.Location == location })
}

func (r *reader) readParameters(x *run.Exchange, o *operation) {
	_, query, _ := strings.Cut(x.Target, "?")
	for name, value := range httptext.DecodedFields(query) {
		r.readField(o, "query", name, value)
	}
	takesCookies, takesHeaders := o.takes("cookie"), o.takes("header")
	if !r.wantsGaps && !takesCookies && !takesHeaders {
		return
	}
	for name, value := range x.Request.Headers.All() {
		if takesHeaders || r.wantsGaps && r.mayBeOwnHeader(name) {
			r.readField(o, "header", string(name), string(value))
		}
		if takesCookies && run.SameName(name, "Cookie") {
			for cookie := range httptext.Cookies(string(value)) {
				r.readField(o, "cookie", cookie.Name, cookie.Value)
			}
		}
	}
}

func (r *reader) readField(o *operation, location, name, text string) {
	// The field page[size] belongs to page only if it is no parameter itself.
	declared := r.readInto(o, location, name, text, (*parameter).isNamed) ||
		r.readInto(o, location, name, text, (*parameter).hasPart)
	if declared || !r.wantsGaps || !r.mayBeParameter(o, location, name) {
		return
	}
	if location == "header" {
		name = strings.ToLower(name)
	}
	r.miss(gapKey{Thing: Thing{Kind: Parameter, Location: location, Name: name}}, sample{text: text, isText: true})
}

// readInto counts a field for each parameter that owns it, and reports whether any does.
func (r *reader) readInto(o *operation, location, name, text string, owns func(*parameter, string) bool) (found bool) {
	for _, p := range o.parameters {
		if p.Location == location && owns(p, name) {
			found = true
			r.see(p.Item, nil)
			r.readValues(p, text)
		}
	}
	return found
}

func (r *reader) readValues(p *parameter, text string) {
	switch {
	case p.values == nil:
	case p.isJSON:
		r.readJSONValue(p, []byte(text))
		httptext.JSONChildren([]byte(text), func(_, element []byte) { r.readJSONValue(p, element) })
	case p.separator != "":
		r.readValue(p, text)
		for element := range strings.SplitSeq(text, p.separator) {
			r.readValue(p, strings.TrimSpace(element))
		}
	default:
		r.readValue(p, text)
	}
}

func (r *reader) readJSONValue(p *parameter, value []byte) {
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	r.readValue(p, text)
}

func (r *reader) readValue(p *parameter, text string) {
	isMasked := mask.Holds(text)
	for _, v := range p.values {
		v.masked = v.masked || isMasked
		if v.is(text) {
			r.see(v.Item, nil)
		}
	}
}

// transportHeaders begin the names with an X- that browsers, proxies and tracing add to every API's requests.
var transportHeaders = []string{
	"x-forwarded-", "x-real-ip", "x-requested-with", "x-request-id", "x-correlation-id", "x-b3-", "x-amzn-trace-id",
	"x-cloud-trace-context", "x-envoy-", "x-csrf", "x-xsrf",
}

// mayBeOwnHeader is mayBeParameter for a header. Every request has much the same names, so the answers are kept.
func (r *reader) mayBeOwnHeader(name []byte) bool {
	isOwn, known := r.ownHeaders[string(name)]
	if known {
		return isOwn
	}
	lower := strings.ToLower(string(name))
	begins := func(prefix string) bool { return strings.HasPrefix(lower, prefix) }
	isCustom := begins("x-") && !slices.ContainsFunc(transportHeaders, begins)
	isOwn = !r.credentials[lower] && (r.headers[lower] || isCustom)
	if len(r.ownHeaders) < mostNames && len(name) <= longestName {
		r.ownHeaders[string(name)] = isOwn
	}
	return isOwn
}

// mayBeParameter reports whether a field that the operation does not list could be one of its own.
func (r *reader) mayBeParameter(o *operation, location, name string) bool {
	if location == "header" {
		return r.mayBeOwnHeader([]byte(name))
	}
	if location == "cookie" || r.credentials[strings.ToLower(name)] {
		return false
	}
	// The key of the path may ask for the field, and an object with no listed members takes every field.
	return !strings.Contains(o.Template, "?") && !slices.ContainsFunc(o.Parameters, func(p *contract.Parameter) bool {
		isObject := p.In == location && p.Schema.Types()&^schema.Null == schema.Object
		isFreeForm := p.Explode && p.Style == "form" && p.Schema.Members() == nil
		return isObject && (isFreeForm || strings.HasPrefix(name, p.Name+"."))
	})
}

func (r *reader) readReply(x *run.Exchange, o *operation) {
	o.note(&x.Reply, replyHeaders, replyBody)
	contentType := string(x.Reply.Headers.Get("Content-Type"))
	response := o.Response(x.Status)
	for _, item := range [...]*Item{o.replyTypes.find(contentType), o.statuses[response], o.classes[x.Status/100]} {
		if item != nil {
			r.see(item, nil)
		}
	}
	wantsGaps := r.miss != nil && IsEvidence(x, o.Operation)
	status := strconv.Itoa(x.Status)
	var media *contract.Media
	if response != nil {
		media = response.Media(contentType)
		for _, header := range o.headers[response] {
			if x.Reply.Headers.Get(header.Name) != nil {
				r.see(header, nil)
			}
		}
	}
	if wantsGaps && response == nil {
		r.miss(gapKey{Thing: Thing{Kind: Status, Name: status}}, sample{})
	}
	if wantsGaps && media == nil && (response == nil || !response.ListsAny()) {
		r.missType(Thing{Kind: ReplyType, Location: status}, contentType, &x.Reply)
	}
	if top := o.bodies[media]; top != nil && x.Reply.BodyState != run.Cut {
		r.start(schema.Reply, response.Status, wantsGaps)
		r.walk([]*place{top}, x.Reply.Body)
	}
}

// IsEvidence reports whether a reply shows what the document should say. A server error is a bug, whatever it holds.
func IsEvidence(x *run.Exchange, o *contract.Operation) bool {
	if x.Status < 100 || x.Status > 499 || x.Outcome != run.Answered || o.ResponsesInPart {
		return false
	}
	if x.Succeeded() || o.Body == nil || len(x.Request.Body) == 0 {
		return true
	}
	// The refusal of a media type that the operation does not take is the framework's answer, not the operation's.
	sentType := string(x.Request.Headers.Get("Content-Type"))
	return sentType == "" || o.Body.Media(sentType) != nil
}

// IsHeldToSchema reports whether a reply is whole JSON that the media type, which may be nil, has a schema for.
func IsHeldToSchema(reply *run.Message, media *contract.Media) bool {
	contentType := string(reply.Headers.Get("Content-Type"))
	isJSON := httptext.IsJSON(httptext.Essence(contentType)) && httptext.IsUTF8(contentType)
	if !isJSON || len(reply.Body) == 0 || !reply.BodyState.Complete() {
		return false
	}
	return media != nil && media.Schema != nil && !media.HoldsBytes() && !media.IsStream(contentType)
}

// missType notes a body under a media type that is not declared. A reply with no body gets a gap with no name.
func (r *reader) missType(thing Thing, contentType string, m *run.Message) {
	if len(m.Body) == 0 && m.BodyState.Complete() {
		r.miss(gapKey{Thing: thing}, sample{})
		return
	}
	thing.Name = httptext.Essence(contentType)
	isType := strings.Contains(thing.Name, "/") && !strings.ContainsAny(thing.Name, "* ,")
	if !isType || len(m.Body) == 0 && m.FullLength == 0 {
		return
	}
	var body sample
	if httptext.IsJSON(thing.Name) && m.BodyState.Complete() {
		body = sample{json: m.Body, isBody: true}
	} else if httptext.IsForm(thing.Name) {
		body.form = httptext.Form(contentType, m.Body)
	}
	r.miss(gapKey{Thing: thing}, body)
}

// Columns are those of a run that this package, and routing, read.
func Columns() []string {
	return []string{
		"seq", "method", "origin", "target", "outcome", "status", "recorded_operation", "intent",
		"request_headers", "request_headers_state", "request_body", "request_body_state", "request_full_length",
		"response_headers", "response_headers_state", "response_body", "response_body_state", "response_full_length",
	}
}
