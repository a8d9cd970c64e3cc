package contract

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
)

// Content lists media types in document order.
type Content []*Media

// Media is one declared media type.
type Media struct {
	// Name is as the document writes it; Type is its Essence.
	Name, Type string
	// Encodings say how the members of a form or multipart body are written, where the document does.
	Encodings map[string]Encoding
	// Schema is nil if none is declared. See also its Unusable.
	Schema *schema.Schema
	// Item is the schema of each item of a stream. It is nil if none is declared.
	Item *schema.Schema
	// IsFile means that the schema describes raw bytes.
	IsFile bool
}

// Encoding is how one member of a form or multipart body is written.
type Encoding struct {
	AllowEmpty  bool
	ContentType string
	Serialisation
}

// Media returns the entry that covers a Content-Type: the exact one, else type/*, else */*.
// Case is ignored, and parameters only choose among entries of one type. Nothing covers a blank Content-Type.
func (c Content) Media(contentType string) *Media {
	// Nearly always the first is exactly the one.
	if len(c) > 0 && c[0].Type == contentType && len(c[0].Name) == len(contentType) && contentType != "" {
		return c[0]
	}
	essence := httptext.Essence(contentType)
	if essence == "" {
		return nil
	}
	if len(c) == 1 && c[0].Type == essence {
		return c[0]
	}
	var best *Media
	bestRank := 0
	for _, m := range c {
		if rank := m.rank(essence, contentType); rank > bestRank {
			best, bestRank = m, rank
		}
	}
	return best
}

func (m *Media) rank(essence, contentType string) int {
	switch {
	case m.Type == essence && len(m.Name) > len(m.Type) && hasParametersOf(contentType, m.Name):
		return 5
	case m.Type == essence && len(m.Name) == len(m.Type):
		// A plain application/json goes before application/json;stream=watch.
		return 4
	case m.Type == essence:
		return 3
	case m.Type == anyType:
		return 1
	}
	// As in text/* and application/*+json.
	before, after, isRange := strings.Cut(m.Type, "*")
	if isRange && strings.HasPrefix(essence, before) && strings.HasSuffix(essence, after) {
		return 2
	}
	return 0
}

func hasParametersOf(contentType, declared string) bool {
	for name, wanted := range httptext.Parameters(declared) {
		sent, found := httptext.Parameter(contentType, name)
		if !found || !strings.EqualFold(sent, wanted) {
			return false
		}
	}
	return true
}

const anyType = "*/*"

// HoldsBytes reports whether the body is a file. That includes springdoc's way to write a reply of
// byte[], which under a media type of its own would mean base64.
func (m *Media) HoldsBytes() bool {
	if m.IsFile {
		return true
	}
	return m.Type == anyType && (m.Schema.Says("format", "byte") || m.Schema.Items().Says("format", "byte"))
}

// IsPlaceholder reports whether the schema is what a generator writes when it knows nothing of the
// body: springdoc's bare object under */*, or the model Empty of Amazon's API Gateway.
func (m *Media) IsPlaceholder() bool {
	s := m.Schema
	if s.Types() != schema.Object || len(s.Members()) > 0 || s.Additional() != nil {
		return false
	}
	return m.Type == anyType || s.Says("title", "Empty Schema")
}

// ListsAny reports whether */* is among the media types.
func (c Content) ListsAny() bool {
	return slices.ContainsFunc(c, func(m *Media) bool { return m.Type == anyType })
}
