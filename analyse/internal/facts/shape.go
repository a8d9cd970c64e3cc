package facts

import (
	"bytes"
	"cmp"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// judgeBody validates a reply's body against the entry that covers its media type.
func (r *replyReader) judgeBody(s *subject, response *contract.Response, media *contract.Media) shapeVerdict {
	sent := r.lastTypes.of(media, r.contentType)
	if why := whyUnvalidated(media, sent, s.Exchange); why != "" {
		return shapeVerdict{word: why}
	}
	verdict := r.validate(media, sent, s.Reply.Body)
	if verdict.word == "malformed" && response.OffersStream() {
		// Kubernetes declares its watches as application/json;stream=watch, and sends them as application/json.
		if items, ok := contract.StreamItems(r.contentType, s.Reply.Body); ok && len(items) > 1 {
			return shapeVerdict{word: "streamOfOtherType"}
		}
	}
	return verdict
}

// whyUnvalidated goes through the reasons in RESTest's order, and returns none if the body can be validated.
func whyUnvalidated(media *contract.Media, sent *mediaType, x *run.Exchange) string {
	reply := &x.Reply
	switch {
	case media.Schema == nil && !sent.isStream:
		return "noShapeDeclared"
	case media.Schema != nil && media.Schema.Unusable() != "":
		return "shapeUnusable"
	case !sent.isJSON && !sent.isStream:
		return "notJson"
	case isDownload(media, reply):
		return "download"
	case x.Status == 206 && isByteRange(reply):
		return "partial"
	case reply.BodyState == run.Cut:
		return "cutShort"
	case !sent.isUTF8:
		return "notUtf8"
	case !reply.BodyState.Complete():
		return "bodyNotRecorded"
	}
	return ""
}

// isDownload finds a file, which stands for its bytes even if they happen to be JSON.
func isDownload(media *contract.Media, reply *run.Message) bool {
	if media.HoldsBytes() {
		return true
	}
	isText := media.Schema.Types()&^schema.Null == schema.String
	return isText && httptext.Essence(string(reply.Headers.Get("Content-Disposition"))) == "attachment"
}

// isByteRange is false for a page of a list, as in "Content-Range: items 0-9/40", which is whole JSON.
func isByteRange(reply *run.Message) bool {
	unit := bytes.ToLower(reply.Headers.Get("Content-Range"))
	return len(unit) == 0 || bytes.HasPrefix(unit, []byte("bytes"))
}

// mediaType is what was read from a Content-Type.
type mediaType struct {
	text                     string
	isJSON, isUTF8, isStream bool
}

// mediaTypes holds the last that was sent under each entry of the document, which the next nearly always repeats.
type mediaTypes map[*contract.Media]*mediaType

func (last mediaTypes) of(media *contract.Media, contentType string) *mediaType {
	if m := last[media]; m != nil && m.text == contentType {
		return m
	}
	last[media] = &mediaType{
		text:     contentType,
		isJSON:   httptext.IsJSON(httptext.Essence(contentType)),
		isUTF8:   httptext.IsUTF8(contentType),
		isStream: media.IsStream(contentType),
	}
	return last[media]
}

// shapeVerdict quotes no value from the body, since findings are not masked until they are shown.
type shapeVerdict struct {
	word, violation, cause string
	// writeOnly points at the first writeOnly member in the body.
	writeOnly string
}

var validShape = shapeVerdict{word: "valid"}

type rememberedShape struct {
	schema  *schema.Schema
	body    xxh3.Uint128
	verdict *shapeVerdict
}

// rememberedShapes is small enough to stay in the processor's cache. A newer body takes the place of an older.
const rememberedShapes = 1 << 9

func (r *replyReader) validate(media *contract.Media, sent *mediaType, body []byte) shapeVerdict {
	if sent.isStream {
		return verdictOf(media.ValidateStream(&r.validator, sent.text, body, schema.Reply), nil)
	}
	s := media.Schema
	if r.remembered == nil {
		r.remembered = make([]rememberedShape, rememberedShapes)
	}
	hash := xxh3.Hash128(body)
	slot := &r.remembered[(hash.Lo+uint64(s.ID()))%rememberedShapes]
	if slot.schema == s && slot.body == hash {
		return *slot.verdict
	}
	verdict := verdictOf(r.validator.Validate(s, body, schema.Reply), body)
	*slot = rememberedShape{s, hash, &validShape}
	if verdict != validShape {
		slot.verdict = new(verdict)
	}
	return verdict
}

// verdictOf takes the body that the result's offsets are in, or nil for a stream, whose items each have their own.
func verdictOf(result schema.Result, body []byte) shapeVerdict {
	verdict := shapeVerdict{word: [...]string{
		schema.Valid: "valid", schema.Invalid: "invalid", schema.NotJSON: "malformed", schema.KeyHidden: "keyHidden", schema.Unusable: "shapeUnusable",
	}[result.Verdict]}
	if result.Verdict == schema.Invalid {
		first := result.Violations[0]
		verdict.violation = "expected " + first.Expected + " at " + cmp.Or(first.Pointer, "the top")
		verdict.cause = first.Cause()
	}
	if result.Misplaced != 0 && body != nil {
		verdict.writeOnly = schema.PointerAt(body, result.Misplaced)
	}
	return verdict
}

// Violations lists each place where a reply is off the schema that its operation gives it.
func Violations(operation *contract.Operation, x *run.Exchange) (details []string) {
	response := operation.Response(x.Status)
	if response == nil {
		return nil
	}
	contentType := string(x.Reply.Headers.Get("Content-Type"))
	media := response.Media(contentType)
	var result schema.Result
	switch {
	case media == nil:
	case media.IsStream(contentType):
		result = media.ValidateStream(new(schema.Validator), contentType, x.Reply.Body, schema.Reply)
	case media.Schema != nil:
		result = new(schema.Validator).Validate(media.Schema, x.Reply.Body, schema.Reply)
	}
	for _, violation := range result.Violations {
		details = append(details, violation.String())
	}
	return details
}
