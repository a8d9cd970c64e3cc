package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// The reasons why a request is not sent, and why one that is sent is not quite the recorded one.
const (
	noBody       = "its body was not recorded whole"
	noRequest    = "no request was recorded"
	maskInside   = "its path or body holds a mask; give the value with --auth"
	disguised    = "it asks to be taken for a write; pass --allow-writes"
	roughBody    = "its body was not recorded exactly"
	noCredential = "it went without a masked credential; give that with --auth or --header"
	noSession    = "it went without a masked session cookie; give that with --header"
	noIdentifier = "the target did not make again something that it refers to"
)

// job is one request, copied out of the run so that the run can be read on.
type job struct {
	// next is the new exchange. Until it is sent, it holds what the recorded one passes on.
	next   run.Exchange
	result Result
	// holdsOldNumber means that some number in the request equals an identifier that has been replaced.
	holdsOldNumber bool

	method, path, caller string
	target, body         []byte
	headers, trailers    run.Headers
	bodyState            run.State
	mentions             []mention
	// rewritten is true once the new identifiers have been put in.
	rewritten bool
	// promised are the recorded reply's identifiers, whose values do not last, and given the new one's.
	promised, given []handout
	// labels are those in the request, and values what has been found for them. lack says why one has no
	// value, if more can be said than that none was given. account is set if the auth file stands in.
	labels  []string
	values  secrets
	lack    string
	account *Account
	// sendsSecret marks a label in the body. linked marks a target that a reply of this play gave out.
	sendsSecret, linked bool
	// grants are the labels that the recorded reply gave out, and renewals what the new one has there.
	grants   []grant
	renewals []renewal
	// wire is the request as it goes out, and sent its headers.
	wire []byte
	sent run.Headers

	// awaited counts the earlier requests that have yet to end, and free is signalled at the last.
	awaited   int
	free      sync.Cond
	followers []*job
}

func (j *job) load(x *run.Exchange) {
	j.next = run.Exchange{
		Method: x.Method, Protocol: x.Protocol, SourceID: x.SourceID, SourceFile: x.SourceFile,
		Operation: x.Operation, Intent: x.Intent, Mutation: x.Mutation, Series: x.Series,
		Labels: `{"replayOf":"` + strconv.FormatInt(x.Seq, 10) + `"}`,
	}
	j.result = Result{Recorded: x.Clone()}
	x = j.result.Recorded
	j.labels, j.values = labelsOfRequest(x), secrets{}
	j.lack, j.account = "", nil
	j.sendsSecret, j.linked = mask.Holds(x.Request.Body), false
	j.renewals = nil
	request := &x.Request
	j.rewritten = false
	j.method, j.path, j.caller, j.bodyState = x.Method, pathOf(x.Target), x.Caller, request.BodyState
	j.target, j.body = append(j.target[:0], x.Target...), append(j.body[:0], request.Body...)
	j.headers, j.trailers = append(j.headers[:0], request.Headers...), append(j.trailers[:0], request.Trailers...)
	j.mentions, j.promised, j.given = mentions(j.mentions[:0], j.target, j.body, j.headers), handouts(j.promised[:0], x), j.given[:0]
	switch {
	case x.Method == "" || strings.ContainsAny(x.Method, "\r\n"):
		j.result.Unsent = noRequest
	case request.BodyState == run.Cut, request.BodyState == run.NotRecorded && hadBody(request):
		j.result.Unsent = noBody
	case request.BodyState == run.Lossy:
		j.result.Doubt = roughBody
	}
}

func hadBody(m *run.Message) bool {
	return m.FullLength > 0 || len(bytes.TrimLeft(m.Headers.Get("Content-Length"), "0")) > 0 || m.Headers.Get("Transfer-Encoding") != nil
}

// build makes the bytes to send, unless it finds that the request must not go.
func (p *Player) build(j *job) {
	if !p.unmaskTargetAndBody(j) {
		j.result.Unsent = cmp.Or(j.lack, maskInside)
		return
	}
	if p.readOnly && (writes(j.method) || overridesMethod(j)) {
		j.result.Unsent = disguised
		return
	}
	x := &j.next
	x.Target = string(j.target)
	if !j.linked {
		x.Target = p.moved(x.Target)
	}
	if strings.ContainsAny(x.Target, "\r\n") {
		x.Target = strings.NewReplacer("\r", "%0D", "\n", "%0A").Replace(x.Target)
	}
	x.Protocol = p.protocolFor(x.Protocol)
	chunked := p.buildHeaders(j)
	x.Origin, x.Request = p.target.Origin, run.Message{Headers: j.sent, HeadersState: run.Whole, Body: j.body, BodyState: run.Whole}
	b := append(append(append(j.wire[:0], x.Method...), ' '), x.Target...)
	if x.Protocol != "" {
		b = append(append(b, ' '), x.Protocol...)
	}
	b = append(append(append(b, "\r\n"...), j.sent...), "\r\n"...)
	for line := range bytes.Lines(j.trailers) {
		clear, ok := j.values.unmask(nil, line, asIs)
		if ok && (chunked || x.Protocol == wire.HTTP2) {
			x.Request.Trailers = append(x.Request.Trailers, clear...)
		}
	}
	if !chunked {
		j.wire = append(b, j.body...)
		return
	}
	if len(j.body) > 0 {
		b = fmt.Appendf(b, "%x\r\n%s\r\n", len(j.body), j.body)
	}
	j.wire = fmt.Appendf(b, "0\r\n%s\r\n", x.Request.Trailers)
}

// protocolFor says in which protocol to try a request. An imported one keeps HTTP/2 only for an https target:
// a browser's traffic is often sent again to a plain server on loopback, which should get nothing unasked.
func (p *Player) protocolFor(recorded string) string {
	if p.options.Verbatim || recorded == "HTTP/1.0" || recorded == wire.HTTP2 && p.target.Secure() {
		return recorded
	}
	return "HTTP/1.1"
}

func (p *Player) unmaskTargetAndBody(j *job) (clear bool) {
	if mask.Holds(j.target) {
		path, query, hasQuery := bytes.Cut(j.target, []byte{'?'})
		if j.target, clear = j.values.unmask(nil, path, httptext.Encoded); !clear {
			return false
		}
		query = j.values.unmaskList(nil, query, '&', httptext.Encoded, func([]byte) { j.wentWithout(noCredential) })
		if hasQuery && len(query) > 0 {
			j.target = append(append(j.target, '?'), query...)
		}
	}
	if j.account != nil && j.account.query.Name != "" {
		separator := "?"
		if bytes.Contains(j.target, []byte(separator)) {
			separator = "&"
		}
		j.target = fmt.Appendf(j.target, "%s%s=%s", separator, j.account.query.Name, j.account.query.Value)
	}
	if clear = !mask.Holds(j.body); !clear {
		j.body, clear = j.values.unmask(nil, j.body, encodingOf(j))
	}
	return clear && !mask.Holds(j.method)
}

// encodingOf says how a value is written in the job's body.
func encodingOf(j *job) func(string) string {
	switch {
	case httptext.MayBeJSON(j.body):
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`).Replace
	case isForm(j.headers):
		return httptext.Encoded
	case httptext.IsXML(httptext.Essence(string(j.headers.Get("Content-Type")))):
		return html.EscapeString
	}
	return asIs
}

func overridesMethod(j *job) bool {
	for name := range j.headers.All() {
		if run.SameName(name, "X-HTTP-Method-Override") || run.SameName(name, "X-HTTP-Method") || run.SameName(name, "X-Method-Override") {
			return true
		}
	}
	return bytes.Contains(j.target, []byte("?_method=")) || bytes.Contains(j.target, []byte("&_method="))
}

// moved puts a target under the path of the target's URL, in place of the recording's base path.
func (p *Player) moved(target string) string {
	if !p.moves || !under(target, p.options.BasePath) {
		return target
	}
	return p.target.Path + target[len(p.options.BasePath):]
}

// buildHeaders keeps every line as it was stored unless it has to change.
func (p *Player) buildHeaders(j *job) (chunked bool) {
	out, masked := j.sent[:0], mask.Holds([]byte(j.headers))
	var hasHost, hasLength bool
	extra := p.headersFor(j)
	given := make([]bool, len(extra))
	for line := range bytes.Lines(j.headers) {
		name, value, _ := bytes.Cut(line, []byte{':'})
		value = bytes.TrimSpace(value)
		own := slices.IndexFunc(extra, func(h header) bool { return run.SameName(name, h.name) })
		switch isHost := run.SameName(name, "Host"); {
		case len(bytes.TrimRight(line, "\r\n")) == 0, len(name) == 0 && !p.options.Verbatim: // HTTP/2's pseudo-headers
			continue
		case j.bodyState == run.Decoded && run.SameName(name, "Content-Encoding"):
			continue
		case run.SameName(name, "Content-Length"):
			if hasLength = true; string(value) != strconv.Itoa(len(j.body)) {
				out = run.AppendHeader(out, name, strconv.Itoa(len(j.body)))
				continue
			}
		case isHost && own < 0 && !p.options.KeepHost:
			out, hasHost = run.AppendHeader(out, name, p.target.Authority), true
			continue
		case isHost:
			hasHost = true
		case run.SameName(name, "Transfer-Encoding"):
			chunked = bytes.HasSuffix(bytes.ToLower(value), []byte("chunked"))
		}
		from, clear := len(out), true
		if masked && mask.Holds(line) {
			if out, clear = j.values.unmask(out, line, asIs); clear && own >= 0 {
				given[own] = true // --auth says who this caller is, which --header cannot
				continue
			}
		} else if own < 0 {
			out = append(out, line...)
		}
		switch {
		case own >= 0 && !given[own]:
			out, given[own] = run.AppendHeader(out[:from], name, extra[own].value), true
			j.result.Impersonated = j.result.Impersonated || extra[own].isCredential
		case !clear:
			out = p.withoutMask(out[:from], j, name, value)
		}
		if len(out) > from && out[len(out)-1] != '\n' {
			out = append(out, "\r\n"...)
		}
	}
	for i, h := range extra {
		if !given[i] {
			out, hasHost = run.AppendHeader(out, h.name, h.value), hasHost || strings.EqualFold(h.name, "Host")
		}
	}
	if !hasHost && !p.options.Verbatim {
		out = slices.Insert(out, 0, p.hostLine...)
	}
	takesBody := !p.options.Verbatim && (j.method == "POST" || j.method == "PUT" || j.method == "PATCH")
	if !hasLength && !chunked && (len(j.body) > 0 || takesBody) {
		out = run.AppendHeader(out, "Content-Length", strconv.Itoa(len(j.body)))
	}
	j.sent = out
	return chunked
}

// headersFor lists the headers that the user sets on a request: its account's, and then those of --header.
// A credential is kept from a request that was meant to have none, or a bad one.
func (p *Player) headersFor(j *job) (headers []header) {
	if j.account != nil {
		headers = slices.Clone(j.account.headers)
	}
	for _, h := range p.credentials.headers {
		hadNone := j.caller == run.Anonymous && !mask.Holds(j.headers.Get(h.name))
		withheld := h.isCredential && p.options.HadCallers && (hadNone || j.result.Recorded.Status == 401)
		taken := slices.ContainsFunc(headers, func(other header) bool { return strings.EqualFold(other.name, h.name) })
		if !withheld && (!taken || j.account == nil) {
			headers = append(headers, h)
		}
	}
	return headers
}

// wentWithout notes that a secret was left out, unless an account's credentials go in its place.
func (j *job) wentWithout(reason string) {
	if j.account == nil {
		j.result.Doubt = cmp.Or(j.lack, reason)
	}
}

var sessionCookie = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)sess|sid\b|auth|token|jwt|login`) })

// withoutMask appends what can be sent of a header whose mask has no value.
func (p *Player) withoutMask(out run.Headers, j *job, name, value []byte) run.Headers {
	if !run.SameName(name, "Cookie") {
		j.wentWithout(noCredential)
		return out
	}
	// Most cookies are no credential, and nothing depends on them.
	rest := j.values.unmaskList(nil, value, ';', asIs, func(cookie []byte) {
		if start, end := mask.Find(cookie); start >= 0 && slices.Contains(strings.Split(j.caller, "+"), string(cookie[start:end])) {
			j.wentWithout(noCredential)
		} else if name, _, _ := bytes.Cut(cookie, []byte{'='}); j.lack != "" || sessionCookie().Match(name) {
			j.wentWithout(cmp.Or(j.result.Doubt, noSession))
		}
	})
	if len(rest) == 0 {
		return out
	}
	return run.AppendHeader(out, name, bytes.TrimSpace(rest))
}
