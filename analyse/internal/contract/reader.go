package contract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/httptext"
)

// reader fills in a Document from its files.
type reader struct {
	files    *tree.Files
	root     *tree.Node
	swagger  bool
	schemas  *schema.Compiler
	document *Document
	names    map[string]bool
	noted    map[Issue]bool
	schemes  map[*tree.Node]*Scheme
}

func newReader(files *tree.Files) (*reader, error) {
	root := files.All[0].Root
	version := cmp.Or(root.Get("openapi").Text(), root.Get("swagger").Text())
	major, rest, _ := strings.Cut(version, ".")
	minor, _, _ := strings.Cut(rest, ".")
	dialect := schema.Draft2020
	switch {
	case version == "":
		return nil, notOpenAPI(root)
	case major == "2":
		dialect = schema.Swagger2
	case major != "3":
		return nil, fmt.Errorf("version %.20q is not supported; rejudge reads Swagger 2.0 and OpenAPI 3", version)
	case minor == "0" || minor == "":
		dialect = schema.OpenAPI30
	}
	schemas := schema.NewCompiler(files, dialect)
	schemas.AsMeant = true
	return &reader{
		files: files, root: root, swagger: dialect == schema.Swagger2, schemas: schemas,
		document: &Document{Version: version, Title: root.Get("info").Get("title").Text(), dialect: dialect},
		names:    map[string]bool{}, noted: map[Issue]bool{}, schemes: map[*tree.Node]*Scheme{},
	}, nil
}

func notOpenAPI(root *tree.Node) error {
	var looksLike string
	switch {
	case root.Get("log").Get("entries") != nil:
		looksLike = "a HAR recording"
	case root.Get("item") != nil && root.Get("info") != nil:
		looksLike = "a Postman collection"
	case root.Get("swaggerVersion") != nil:
		looksLike = "Swagger 1, which must be converted first"
	case strings.HasPrefix(root.Text(), "<"):
		looksLike = "a web page; name the JSON or YAML file that the page loads"
	default:
		return errors.New(`not an OpenAPI document: it has no "openapi" or "swagger" version at the top`)
	}
	return errors.New("not an OpenAPI document: it looks like " + looksLike)
}

func (r *reader) issue(at *tree.Node, o *Operation, effect Effect, message string) {
	issue := Issue{Location: r.files.Location(at), Message: message, Effect: effect}
	if o != nil {
		issue.Operation = o.Name
	}
	if !r.noted[issue] {
		r.noted[issue] = true
		r.document.Issues = append(r.document.Issues, issue)
	}
}

// object follows references to what should be an object. Failing that, it notes an issue and is nil.
func (r *reader) object(n *tree.Node, o *Operation, effect Effect, what string) *tree.Node {
	target, err := r.files.Follow(n)
	if err == nil && target.Kind() != tree.Object {
		err = errors.New("it is not an object")
	}
	if err != nil {
		r.issue(n, o, effect, fmt.Sprintf("%s cannot be read: %v", what, err))
		return nil
	}
	return target
}

func (r *reader) read() {
	d := r.document
	d.BasePaths = r.documentBasePaths()
	r.readSchemes()
	// Azure lists apart the paths that Swagger forbids, because they hold a query.
	for _, list := range []*tree.Node{r.root.Get("paths"), r.root.Get("x-ms-paths")} {
		if list == nil {
			continue
		}
		for name, n := range r.object(list, nil, WholeDocument, "the list of paths").Members {
			if !strings.HasPrefix(name, "x-") {
				r.readPath(name, n)
			}
		}
	}
	r.findTwins()
	if len(d.Operations) == 0 {
		r.issue(r.root, nil, WholeDocument, "the document declares no operation, so every request is unmatched")
	}
	for _, f := range r.files.All {
		for _, n := range f.Repeats[:min(len(f.Repeats), mostRepeats)] {
			r.issue(n, nil, LeftOut, fmt.Sprintf("the name on line %d is there twice, and all that stood under the first is ignored", n.Line))
		}
	}
	r.schemaIssues()
}

// mostRepeats is how many repeated names are listed for a file.
const mostRepeats = 20

// schemaIssues gives one issue for each kind of flaw: generators repeat theirs by the hundred.
func (r *reader) schemaIssues() {
	places := map[string]int{}
	for _, f := range r.schemas.Flaws {
		places[f.Message]++
	}
	for _, f := range r.schemas.Flaws {
		n, message, effect := places[f.Message], f.Message, Degraded
		if n > 1 {
			message += fmt.Sprintf(" (%d places, of which this is the first)", n)
		}
		if f.Ignored {
			effect = LeftOut
		}
		if n > 0 {
			r.issue(f.At, nil, effect, message)
		}
		delete(places, f.Message)
	}
}

func isMethod(key string) bool {
	return slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query", "connect"}, key)
}

func (r *reader) readPath(name string, n *tree.Node) {
	item := n
	if n.Kind() != tree.Null {
		if item = r.object(n, nil, OperationSkipped, "the path"); item == nil {
			return
		}
	}
	if item != n && n.Len() > 1 {
		item = overlay(item, n)
	}
	_, query := splitKey(name)
	p := &Path{Index: len(r.document.Paths), Template: name, query: slices.Collect(httptext.Fields(query))}
	r.document.Paths = append(r.document.Paths, p)
	switch {
	case !strings.HasPrefix(name, "/"):
		r.issue(n, nil, WholeDocument, "the path does not start with a slash; it is read as if it did")
	case strings.Contains(name, "/:"):
		r.issue(n, nil, WholeDocument, "a segment that starts with a colon is matched as written; a parameter goes in braces")
	}
	for key, value := range item.Members {
		if isMethod(key) {
			r.readOperation(p, item, strings.ToUpper(key), value)
		} else if key == "x-amazon-apigateway-any-method" {
			r.readOperation(p, item, AnyMethod, value)
		} else if key == "additionalOperations" {
			for method, value := range value.Members {
				r.readOperation(p, item, method, value)
			}
		} else if isMethod(strings.ToLower(key)) {
			r.issue(value, nil, OperationSkipped, "a method must be in lower case")
		} else if strings.HasPrefix(key, "/") {
			r.issue(value, nil, OperationSkipped, "the path stands within another; it may be indented too far")
		}
	}
}

// overlay merges two objects; the members of the second win.
func overlay(under, over *tree.Node) *tree.Node {
	merged := tree.NewObject()
	for _, n := range []*tree.Node{under, over} {
		for key, value := range n.Members {
			merged.Set(key, value)
		}
	}
	return merged
}

func (r *reader) readOperation(p *Path, item *tree.Node, method string, declared *tree.Node) {
	if declared.Kind() == tree.Null {
		return
	}
	o := &Operation{
		Index: len(r.document.Operations), Name: method + " " + p.Template, Method: method, Template: p.Template,
		Path: p, template: parseTemplate(p.Template),
	}
	n := r.object(declared, o, OperationSkipped, "the operation")
	if n == nil {
		return
	}
	o.Node = n
	o.Summary, o.File, o.Line = n.Get("summary").Text(), storedName(n.File.Name), n.Line
	if id := n.Get("operationId").Text(); r.names[id] {
		r.issue(n.Get("operationId"), o, Renamed, fmt.Sprintf("the operationId %q is taken, so the operation goes by its method and path", id))
	} else if strings.TrimSpace(id) != "" {
		o.Name, r.names[id] = id, true
	}
	o.basePaths = r.document.BasePaths
	for _, holder := range []*tree.Node{item, n} {
		if own := r.serverBasePaths(holder.Get("servers")); own != nil {
			o.basePaths = own
		}
	}
	r.readRequest(o, item, n)
	r.readResponses(o, n)
	o.Security = r.requirements(o, n)
	p.Operations = append(p.Operations, o)
	r.document.Operations = append(r.document.Operations, o)
}
