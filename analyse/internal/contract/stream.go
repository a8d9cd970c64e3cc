package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/httptext"
)

const eventStreamType = "text/event-stream"

// isSequenceType reports whether a media type holds JSON values one after another.
func isSequenceType(contentType string) bool {
	essence := httptext.Essence(contentType)
	_, subtype, _ := strings.Cut(essence, "/")
	subtype = strings.TrimPrefix(subtype, "x-")
	if slices.Contains([]string{"jsonl", "jsonlines", "ndjson", "stream+json"}, subtype) {
		return true
	}
	// Kubernetes writes application/json;stream=watch.
	_, streams := httptext.Parameter(contentType, "stream")
	return strings.HasSuffix(subtype, "json-seq") || streams && httptext.IsJSON(essence)
}

// isGatewayStream finds the schema that grpc-gateway writes for one value of a stream.
func isGatewayStream(n *tree.Node) bool {
	return strings.HasPrefix(n.Get("title").Text(), "Stream result of ")
}

// IsStream reports whether a body that is sent under the media type is a sequence of items that m has a schema for.
func (m *Media) IsStream(contentType string) bool {
	essence := httptext.Essence(contentType)
	if essence == eventStreamType {
		// Before OpenAPI 3.2, a schema here describes an event's data, the whole text or a list, as each author likes.
		return m.Item != nil
	}
	if isSequenceType(contentType) {
		return m.Item != nil || m.Schema != nil
	}
	return m.Item != nil && httptext.IsJSON(essence)
}

// OffersStream reports whether any of the media types is that of a stream.
func (c Content) OffersStream() bool {
	return slices.ContainsFunc(c, func(m *Media) bool { return isSequenceType(m.Name) })
}

// StreamItems splits a stream into JSON values. It returns false if the body is no such sequence.
func StreamItems(contentType string, body []byte) (items [][]byte, ok bool) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if httptext.Essence(contentType) == eventStreamType {
		return events(body), true
	}
	// RFC 7464 puts a record separator before each value.
	values := json.NewDecoder(bytes.NewReader(bytes.ReplaceAll(body, []byte{0x1e}, []byte{' '})))
	for {
		var item json.RawMessage
		if err := values.Decode(&item); err != nil {
			return items, errors.Is(err, io.EOF)
		}
		items = append(items, item)
	}
}

// event is a server-sent event as OpenAPI 3.2 presents it to a schema.
type event struct {
	Event *string `json:"event,omitempty"`
	Data  *string `json:"data,omitempty"`
	ID    *string `json:"id,omitempty"`
	Retry *uint64 `json:"retry,omitempty"`
}

// events reads an event stream by the HTML standard, which delivers only the events that have data and an end.
func events(body []byte) (items [][]byte) {
	var e event
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(body))
	for line := range strings.Lines(text) {
		if line != "\n" {
			e.add(strings.TrimSuffix(line, "\n"))
			continue
		}
		if e.Data != nil {
			item, _ := json.Marshal(e) // Text and a number always have a JSON form.
			items = append(items, item)
		}
		e = event{}
	}
	return items
}

func (e *event) add(line string) {
	field, value, _ := strings.Cut(line, ":")
	value = strings.TrimPrefix(value, " ")
	switch field {
	case "event":
		e.Event = &value
	case "id":
		e.ID = &value
	case "data":
		if e.Data != nil {
			value = *e.Data + "\n" + value
		}
		e.Data = &value
	case "retry":
		if delay, err := strconv.ParseUint(value, 10, 64); err == nil {
			e.Retry = &delay
		}
	}
}

// ValidateStream judges a body for which IsStream holds. A violation's pointer begins with the item's position.
func (m *Media) ValidateStream(v *schema.Validator, contentType string, body []byte, d schema.Direction) schema.Result {
	items, ok := StreamItems(contentType, body)
	if !ok {
		return v.Validate(schema.Anything, body, d)
	}
	// OpenAPI 3.2 applies schema to the items as one list. Earlier documents mostly give an item's schema there.
	each, whole := m.Item, m.Schema
	isListOfItems := whole.Types()&^schema.Null == schema.Array
	if each == nil && !isListOfItems {
		each = whole
	}
	result := validateEach(v, each, items, d)
	if result.Verdict != schema.Valid || !isListOfItems {
		return result
	}
	list := slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
	result = v.Validate(whole, list, d)
	if result.Verdict == schema.Invalid && len(items) > 0 && validateEach(v, whole, items, d).Verdict == schema.Valid {
		return schema.Result{Doubtful: d == schema.Request}
	}
	return result
}

func validateEach(v *schema.Validator, s *schema.Schema, items [][]byte, d schema.Direction) (overall schema.Result) {
	if s == nil {
		return overall
	}
	for i, item := range items {
		result := v.Validate(s, item, d)
		if result.Verdict == schema.Invalid {
			for k := range result.Violations {
				result.Violations[k].Pointer = "/" + strconv.Itoa(i) + result.Violations[k].Pointer
			}
			return result
		}
		if result.Verdict != schema.Valid {
			overall = result
		}
		overall.Doubtful = overall.Doubtful || result.Doubtful
	}
	return overall
}
