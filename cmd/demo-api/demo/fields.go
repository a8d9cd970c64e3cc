package demo

import (
	"encoding/json"
	"math"
	"mime"
	"net/http"
	"slices"
	"unicode/utf8"
)

// object is a JSON object as encoding/json parses it.
type object map[string]any

// field is a member that clients may write. The checks repeat the document's on purpose: a test of
// rejudge's validator needs an API that does not share it.
type field struct {
	name     string
	required bool
	fits     func(value any) bool
}

func text(longest int) func(any) bool {
	return func(value any) bool {
		s, _ := value.(string)
		return s != "" && utf8.RuneCountInString(s) <= longest
	}
}

func integer(least, most float64) func(any) bool {
	return func(value any) bool {
		n, ok := value.(float64)
		return ok && n == math.Trunc(n) && n >= least && n <= most
	}
}

func oneOf(choices ...string) func(any) bool {
	return func(value any) bool {
		s, _ := value.(string)
		return slices.Contains(choices, s)
	}
}

func texts(value any) bool {
	items, ok := value.([]any)
	return ok && !slices.ContainsFunc(items, func(item any) bool {
		_, isText := item.(string)
		return !isText
	})
}

// mediaType is what the API takes as the body of a request with this method.
func mediaType(method string) string {
	if method == http.MethodPatch {
		return "application/merge-patch+json"
	}
	return "application/json"
}

// parse reads the call's body, or says why it cannot.
func (c *call) parse() (sent object, refusal *reply) {
	sentType, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	switch {
	case len(c.body) == 0:
		return nil, problem(http.StatusBadRequest, "a body is required")
	case len(c.body) > maxBody:
		return nil, problem(http.StatusRequestEntityTooLarge, "the body is too long")
	case sentType != mediaType(c.Method):
		return nil, problem(http.StatusUnsupportedMediaType, "send "+mediaType(c.Method))
	case json.Unmarshal(c.body, &sent) != nil || sent == nil:
		return nil, problem(http.StatusBadRequest, "the body is not a JSON object")
	}
	return sent, nil
}

// apply writes the fields that were sent into record, in order, and stops at the first bad one.
// Other members are ignored. In a PATCH, null removes a field and one that is left out stays.
func (c *call) apply(fields []field, sent, record object) (refusal *reply) {
	patch := c.Method == http.MethodPatch
	for _, f := range fields {
		value, present := sent[f.name]
		switch {
		case !present && !patch && f.required:
			return problem(http.StatusBadRequest, f.name+" is required")
		case !present && (patch && !c.has(patchDrops) || c.has(putMerges) || f.required):
		case !present, value == nil && patch && !f.required:
			delete(record, f.name)
		case !f.fits(value):
			return problem(http.StatusBadRequest, f.name+" is not valid")
		default:
			record[f.name] = value
		}
	}
	return nil
}
