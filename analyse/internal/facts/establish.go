package facts

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
)

// Request says what to work out.
type Request struct {
	Run *run.Run
	// Document may be nil, and so may BasePath, which overrides the document's.
	Document *contract.Document
	BasePath *string
	Tier     Tier
	// Progress is told how many exchanges are done.
	Progress func(done int64)
}

// Overview is what holds for the run as a whole.
type Overview struct {
	// BasePath is the prefix that requests were routed under. Inferred means that it came from the traffic.
	BasePath string
	Inferred bool
	// SetAside counts a browser's requests to each origin where nothing fits the document.
	SetAside map[string]int64
	// HasNames means that some exchange has an operation, and HasIntent that one has the tool's intent.
	HasNames, HasIntent bool
	// Statuses are those below 1000 that occur, rising.
	Statuses []int
}

// Write puts a run's facts in a Parquet file.
func Write(ctx context.Context, request Request, path string) (Overview, error) {
	var o Overview
	r, document := request.Run, request.Document
	p := &pass{setting{document: document, source: r.Manifest.Source}, newOperations(document), request.Tier, nil, request.Progress}
	if document != nil {
		p.maskedUnder = document.Source.Hash() == r.DocumentHash()
		p.router = document.Router(request.BasePath)
		if request.BasePath != nil {
			o.BasePath = *request.BasePath
		} else if len(document.BasePaths) > 0 {
			o.BasePath = document.BasePaths[0]
		}
	}
	mayInfer := document != nil && request.BasePath == nil
	if document != nil && r.Manifest.Source.Browser {
		if err := p.sortOrigins(ctx, r, mayInfer, &o); err != nil {
			return o, err
		}
		mayInfer = false
	}
	total, err := p.write(ctx, r, path)
	// Most runs fit their document, and are spared the survey.
	if err == nil && mayInfer && total.routed*2 < total.exchanges {
		if err = p.infer(ctx, r, &o); err == nil && o.Inferred {
			total, err = p.write(ctx, r, path)
		}
	}
	o.HasNames, o.HasIntent = total.named, total.intent
	for status, occurs := range total.statuses {
		if occurs {
			o.Statuses = append(o.Statuses, status)
		}
	}
	return o, err
}

func eachAddress(ctx context.Context, r *run.Run, use func(*run.Exchange)) error {
	for x, err := range r.All("seq", "method", "origin", "target") {
		if err == nil && x.Seq%4096 == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		use(x)
	}
	return nil
}

// infer routes under the prefix that the traffic uses, if the document's fits next to none of it.
func (p *pass) infer(ctx context.Context, r *run.Run, o *Overview) error {
	survey := p.document.Survey()
	err := eachAddress(ctx, r, func(x *run.Exchange) { survey.Add(x.Method, x.Target) })
	if base, inferred := survey.BasePath(); inferred {
		o.BasePath, o.Inferred, p.router = base, true, p.document.Router(&base)
	}
	return err
}

// sortOrigins sets aside the origins where nothing fits the document.
func (p *pass) sortOrigins(ctx context.Context, r *run.Run, mayInfer bool, o *Overview) error {
	if mayInfer {
		if err := p.infer(ctx, r, o); err != nil {
			return err
		}
	}
	fits := map[string]bool{}
	o.SetAside = map[string]int64{}
	err := eachAddress(ctx, r, func(x *run.Exchange) {
		o.SetAside[x.Origin]++
		fits[x.Origin] = fits[x.Origin] || p.router.Route(x.Method, x.Target).Operation != nil
	})
	maps.DeleteFunc(o.SetAside, func(origin string, _ int64) bool { return fits[origin] })
	p.setAside = slices.Collect(maps.Keys(o.SetAside))
	return err
}

// Notes says in sentences what was inferred.
func (o Overview) Notes() []string {
	if !o.Inferred {
		return nil
	}
	base := o.BasePath
	if base == "" {
		base = "/"
	}
	return []string{fmt.Sprintf("The document's base path fits next to none of the traffic, so the base path %s was inferred from it; --base-path overrides.", base)}
}

// operations finds the operation of an exchange.
type operations struct {
	byName map[string]*contract.Operation
}

func newOperations(document *contract.Document) *operations {
	o := &operations{map[string]*contract.Operation{}}
	if document != nil {
		for _, operation := range document.Operations {
			o.byName[operation.Method+" "+operation.Template] = operation
			o.byName[operation.Name] = operation
		}
	}
	return o
}

// of keeps an exchange with the operation that it was built for, even if its URL routes elsewhere.
// A name that the document lacks, or gives to another method, yields to the route.
func (o *operations) of(x *run.Exchange, route contract.Route) (*contract.Operation, string) {
	if x.Operation != "" {
		if recorded := o.byName[x.Operation]; recorded != nil && recorded.Method == x.Method {
			return recorded, recorded.Name
		}
	}
	if route.Operation != nil {
		return route.Operation, route.Operation.Name
	}
	if o.byName[x.Operation] != nil {
		return nil, ""
	}
	return nil, x.Operation
}

// Locator returns a function that gives an exchange the operation and name that its facts have, and
// its path if it fits one. The document and basePath are those that the facts were written with.
func (o Overview) Locator(document *contract.Document, basePath *string) func(*run.Exchange) (*contract.Path, *contract.Operation, string) {
	operations, router := newOperations(document), &contract.Router{}
	if o.Inferred {
		basePath = &o.BasePath
	}
	if document != nil {
		router = document.Router(basePath)
	}
	return func(x *run.Exchange) (*contract.Path, *contract.Operation, string) {
		route := router.Route(x.Method, x.Target)
		operation, name := operations.of(x, route)
		return route.Path, operation, name
	}
}
