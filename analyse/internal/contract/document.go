// Package contract reads an OpenAPI document into the model that rules need, and routes requests
// to its operations. It takes Swagger 2.0 and OpenAPI 3.0 to 3.2, as JSON or YAML, in one file or
// several. Real documents are flawed, so a flaw becomes an Issue and the rest stays usable.
//
// kin-openapi reads the servers and security schemes and supplies the defaults of serialisation.
// Its loader is not used: that refuses a whole document for one flaw, and rounds numbers to floats.
//
// Webhooks, callbacks and links are left out: they describe no request that a client sends.
package contract

import (
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// Document is an OpenAPI document. Only AbandonedPatterns changes, and it is safe for concurrent use.
type Document struct {
	// Source holds every file that was read, for a run to store and Parse to reopen.
	Source *run.Document
	// Version is the value of "swagger" or "openapi".
	Version string
	Title   string
	// BasePaths are those of the document's own servers, with no trailing slash: "" is the root.
	// A server variable gives its default and, if it may take any value, a second path with braces.
	BasePaths []string
	// Hosts are those of all its servers, in lower case, each with its port if it names one.
	Hosts []string
	// Paths and Operations are in document order.
	Paths      []*Path
	Operations []*Operation
	Schemes    []*Scheme
	Issues     []Issue

	files   *tree.Files
	schemas *schema.Compiler
	dialect schema.Dialect
}

// AbandonedPatterns lists the patterns that validation has given up on so far. See schema.MaxTimeouts.
func (d *Document) AbandonedPatterns() (issues []Issue) {
	if d == nil {
		return nil
	}
	for _, flaw := range d.schemas.Abandoned() {
		issues = append(issues, Issue{Location: d.files.Location(flaw.At), Message: flaw.Message, Effect: Degraded})
	}
	return issues
}

// Files holds the parsed files, the root first. It is for one goroutine.
func (d *Document) Files() *tree.Files { return d.files }

// Dialect is the kind of JSON Schema that the document is written in.
func (d *Document) Dialect() schema.Dialect { return d.dialect }

// Unread lists the files that references name and that could not be read. Issues says why.
func (d *Document) Unread() []string { return d.files.Unread() }

// Path is a path template and the operations declared on it.
type Path struct {
	// Index is the position in Document.Paths.
	Index      int
	Template   string
	Operations []*Operation

	// query is what the template asks of a request's query, as in /boxes/{id}?view=stats.
	query []httptext.Field
}

// AnyMethod is the Method of an operation that takes each method that its path declares no other for.
const AnyMethod = "ANY"

// Operation returns the operation that takes the method, or nil. HEAD is not GET.
func (p *Path) Operation(method string) *Operation {
	var forAny *Operation
	for _, o := range p.Operations {
		switch o.Method {
		case method:
			return o
		case AnyMethod:
			forAny = o
		}
	}
	return forAny
}

// Issue is a flaw in the document.
type Issue struct {
	// Location is a JSON pointer after "#", led by the file's name unless that is the root.
	Location string `json:"location"`
	Message  string `json:"message"`
	// Operation is the name of the one operation affected, if there is one.
	Operation string `json:"operation,omitempty"`
	Effect    Effect `json:"effect"`
}

// Effect is what an Issue costs.
type Effect string

// The effects, as RESTest names them.
const (
	// OperationSkipped means that requests to the operation are unmatched.
	OperationSkipped Effect = "operationSkipped"
	// Degraded means that the verdicts which depend on the flawed part are withheld.
	Degraded Effect = "degraded"
	// Renamed means that the operation's id was taken, so it goes by its method and path.
	Renamed Effect = "renamed"
	// LeftOut means that the flawed part is ignored.
	LeftOut Effect = "leftOut"
	// WholeDocument marks a flaw that belongs to no one operation.
	WholeDocument Effect = "document"
)
