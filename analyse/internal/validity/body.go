package validity

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

func (c *Checker) body(o *contract.Operation, x *run.Exchange) {
	request := &x.Request
	contentType := request.Headers.Get("Content-Type")
	if string(contentType) != c.contentType {
		c.contentType = string(contentType)
	}
	switch {
	case isEmpty(request):
		c.noBody(o, x.Method)
	case o.Body == nil:
		if len(request.Body) > 0 || request.FullLength > 0 {
			c.raise(Doubtful)
		}
	case !isAsSent(request), contentType == nil && !request.HeadersState.Complete():
		c.raise(Hidden)
	default:
		c.content(o.Body.Media(c.contentType), request.Body)
	}
}

// isEmpty reports whether the recording shows that there was no body.
func isEmpty(m *run.Message) bool {
	if len(m.Body) > 0 || m.FullLength > 0 {
		return false
	}
	if length := m.Headers.Get("Content-Length"); length != nil {
		return string(length) == "0"
	}
	return m.BodyState.Complete() ||
		m.HeadersState.Complete() && m.Headers.Get("Transfer-Encoding") == nil && m.Headers.Get("Content-Type") == nil
}

// isAsSent catches, by its length, a body that a recorder changed without saying so. A mask says so.
func isAsSent(m *run.Message) bool {
	if m.BodyState != run.Whole {
		return m.BodyState == run.Decoded
	}
	if coding := m.Headers.Get("Content-Encoding"); len(coding) > 0 && !run.SameName(coding, "identity") {
		return false
	}
	length, err := strconv.Atoi(string(m.Headers.Get("Content-Length")))
	return err != nil || length == len(m.Body) || mask.Holds(m.Body)
}

func (c *Checker) noBody(o *contract.Operation, method string) {
	if o.Body == nil || !o.Body.Required {
		return
	}
	essence := httptext.Essence(c.contentType)
	switch media := o.Body.Media(essence); {
	case method == "GET" || method == "HEAD":
		// Generators declare a body there for what is really read from the query.
		c.raise(Doubtful)
	case media != nil && essence == httptext.FormType:
		c.raise(Doubtful)
		c.content(media, nil)
	case media != nil && media.IsStream(c.contentType):
		// No bytes are a stream of no items.
		c.raise(Doubtful)
	case media != nil && !httptext.IsJSON(essence) && media.Schema.Types()&schema.String != 0:
		// No bytes are the empty string.
		c.raise(Doubtful)
	default:
		c.object("left out the required body", "body: required")
	}
}

func (c *Checker) content(media *contract.Media, body []byte) {
	if media == nil {
		// The schemas describe other types, and an API is free to take more than it lists.
		c.raise(Doubtful)
		return
	}
	sh, essence := c.shapeOf(media.Schema), httptext.Essence(c.contentType)
	switch {
	case sh.binary:
	case media.IsStream(c.contentType):
		c.take(media.ValidateStream(&c.validator, c.contentType, body, schema.Request), nil, "body", "")
	case media.Schema == nil:
		c.raise(Doubtful)
	case httptext.IsJSON(essence):
		c.jsonBody(sh, body, essence != media.Type && strings.Contains(essence, "patch"))
	case sh.types&schema.Object != 0 && essence == httptext.FormType:
		c.fields = c.appendFields(c.fields[:0], httptext.Fields(string(body)), form)
		c.form(sh, media.Encodings, c.fields, form, "body")
	case sh.types&schema.Object != 0 && essence == httptext.MultipartType:
		c.multipart(sh, media.Encodings, body)
	case sh.types&scalars == 0 || strings.Contains(essence, "xml") || strings.Contains(essence, "yaml"):
		c.raise(Unusable)
	case mask.Holds(body):
		c.raise(Hidden)
	default:
		// Any bytes are a string of some sort, so such a body is never invalid.
		if r := c.readScalar(sh, string(body)); r.fails() || r.floor != Valid || sh.types&schema.Object != 0 {
			c.raise(Doubtful)
		}
	}
}

// jsonBody judges JSON. A patch that only a wildcard covers is not the thing that the schema describes.
func (c *Checker) jsonBody(sh *shape, body []byte, isStrayPatch bool) {
	if isStrayPatch {
		c.raise(Doubtful)
		return
	}
	if !utf8.Valid(body) {
		c.raise(Unusable)
		return
	}
	r := c.validate(sh.schema, body)
	// The next validation may reuse the validator's list.
	r.Violations = slices.Clone(r.Violations)
	switch {
	case r.Verdict == schema.NotJSON && isBase64OfJSON(body):
		c.raise(Hidden)
	case r.Verdict == schema.NotJSON && bytes.IndexByte(body, 0) >= 0 && strings.Contains(strings.ToLower(c.contentType), "utf-16"):
		c.raise(Unusable)
	case mask.Blurs(body) && (r.Verdict != schema.Invalid || r.Violations[0].Keyword != "required"):
		c.raise(Hidden)
	case r.Verdict == schema.Invalid && c.fitsOnceCoerced(sh, body):
		c.raise(Doubtful)
	default:
		c.take(r, sh.schema, "body", "")
	}
}

// isBase64OfJSON recognises what Schemathesis writes in a HAR, unmarked, when it preserves bytes.
func isBase64OfJSON(body []byte) bool {
	decoded, err := base64.StdEncoding.AppendDecode(nil, body)
	return err == nil && json.Valid(decoded)
}

// form judges the fields of a form as the members of one object.
func (c *Checker) form(sh *shape, encodings map[string]contract.Encoding, fields []field, k coding, in string) {
	var members []member
	for _, m := range sh.members {
		e, given := encodings[m.Name]
		if !given {
			e.Serialisation = contract.Serialisation{Style: "form", Explode: true}
		}
		inner := c.shapeOf(m.Schema)
		p := contract.Parameter{Name: m.Name, Required: m.Required, AllowEmpty: e.AllowEmpty, Serialisation: e.Serialisation}
		if i := slices.IndexFunc(fields, func(f field) bool { return f.name == m.Name }); i >= 0 {
			if fields[i].file && (!httptext.IsJSON(httptext.Essence(e.ContentType)) && !inner.onlyObject() || inner.binary) {
				c.claim(fields, m.Name)
				members = append(members, member{m.Name, undecided(Valid)})
				continue
			}
			p.ContentType = memberType(e, inner, k.decode(fields[i].value))
		}
		if r, present := c.readField(&p, inner, fields, k); present {
			members = append(members, member{m.Name, r})
		} else if inner.types&^schema.Null == schema.Array && c.mayBeEmpty(inner) {
			members = append(members, member{m.Name, reading{json: []byte("[]"), implied: true}})
		}
	}
	r := c.assembleForm(sh, c.appendUnclaimed(members, sh, fields, k))
	c.raise(r.floor)
	c.take(r.result, sh.schema, in, "")
}

// assembleForm gives a form the benefit of the empty arrays that it may stand for.
func (c *Checker) assembleForm(sh *shape, members []member) reading {
	sent := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.implied })
	r := c.assemble(sh, sent)
	if r.fails() && len(sent) < len(members) {
		return c.assemble(sh, members).generous()
	}
	return r
}

// memberType is the media type that a member of a form is written in, if it is not plain text.
func memberType(e contract.Encoding, sh *shape, text string) string {
	declared := httptext.Essence(e.ContentType)
	switch {
	case sh.onlyObject() && strings.HasPrefix(strings.TrimSpace(text), "{"),
		sh.types&scalars == 0 && strings.HasPrefix(text, "[") && json.Valid([]byte(text)):
		return "application/json"
	case declared == "text/plain" || sh.types&schema.Array != 0 || httptext.IsJSON(declared) && !json.Valid([]byte(text)) && !sh.onlyObject():
		return ""
	}
	return declared
}

func (c *Checker) multipart(sh *shape, encodings map[string]contract.Encoding, body []byte) {
	c.fields = c.fields[:0]
	for part, err := range httptext.Parts(c.contentType, body) {
		if err != nil || len(c.fields) == maxFields {
			// Browsers leave uploads out of a HAR, so a broken body is as likely the recorder's doing.
			c.raise(Hidden)
			return
		}
		c.fields = append(c.fields, field{name: part.Name, value: part.Value, file: part.FileName != ""})
	}
	c.form(sh, encodings, c.fields, verbatim, "body")
}
