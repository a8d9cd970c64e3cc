package contract

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Operation is one method on one path.
type Operation struct {
	// Index is the position in Document.Operations.
	Index int
	// Name is the operationId or, if that is missing or taken, "METHOD /template".
	Name     string
	Method   string
	Template string
	Summary  string
	Path     *Path
	// File, a name in Document.Source, and Line say where the operation is declared.
	File string
	Line int
	// Node is the declaration itself.
	Node *tree.Node

	// Parameters include those of the path. Swagger's body and form parameters are in Body instead.
	Parameters []*Parameter
	// Body is nil if the operation declares no request body.
	Body *Body
	// RequestInPart means that a parameter or the request body could not be read, so a request
	// can be shown invalid but never valid.
	RequestInPart bool

	// Responses are in document order, unreadable ones included.
	Responses []*Response
	// ResponsesInPart means that one of the responses could not be read.
	ResponsesInPart bool

	// Security lists the alternatives, any of which lets a request in.
	Security []Requirement

	// basePaths are the operation's own, else its path's, else the document's.
	basePaths []string
	template  template
	// twins, if there are any, are all the operations that the same requests fit, this one included.
	twins []*Operation
}

// Secured reports whether the operation demands credentials: it lists requirements, and none is empty.
func (o *Operation) Secured() bool {
	return len(o.Security) > 0 && !slices.ContainsFunc(o.Security, func(r Requirement) bool { return len(r) == 0 })
}

// Public reports whether the document says that credentials are not needed, which is more than
// saying nothing of them.
func (o *Operation) Public() bool { return o.Security != nil && !o.Secured() }

// Response returns the response for the status: that of its code, else its range, else the
// default. It is nil if there is none, or if that one could not be read.
func (o *Operation) Response(status int) *Response {
	var best *Response
	for _, r := range o.Responses {
		if r.low <= status && status <= r.high && (best == nil || r.high-r.low < best.high-best.low) {
			best = r
		}
	}
	if best == nil || best.Unreadable {
		return nil
	}
	return best
}

// Parameter is a value that a request carries outside its body.
type Parameter struct {
	Name string
	// In is "path", "query", "header", "cookie" or, from OpenAPI 3.2, "querystring".
	In         string
	Required   bool
	AllowEmpty bool
	Serialisation
	// ContentType is set when the value is written in a media type, and then the style is unused.
	ContentType string
	// Encodings say how the members of a querystring that is a form are written.
	Encodings map[string]Encoding
	// Schema is nil if none is declared.
	Schema *schema.Schema
}

// Serialisation is how a value is written as text, with the defaults filled in.
type Serialisation struct {
	// Style is one of OpenAPI 3's. Swagger's collectionFormat is translated: csv is "form" or
	// "simple" without Explode, multi is "form" with it, and ssv, pipes and tsv are
	// "spaceDelimited", "pipeDelimited" and "tabDelimited", in any location.
	Style         string
	Explode       bool
	AllowReserved bool
}

// Delimiter is what stands between the items of a list that is not exploded.
func (s Serialisation) Delimiter() string {
	switch s.Style {
	case "spaceDelimited":
		return " "
	case "pipeDelimited":
		return "|"
	case "tabDelimited":
		return "\t"
	}
	return ","
}

// Body is a declared request body.
type Body struct {
	Required bool
	Content
}

// Response is what an operation declares for a status.
type Response struct {
	// Status is the key as in "404", "4XX" or "default".
	Status     string
	Unreadable bool
	Headers    []*Parameter
	Content

	low, high int
}
