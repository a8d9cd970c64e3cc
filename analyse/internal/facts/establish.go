package facts

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/message"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Request says what to work out.
type Request struct {
	Run *run.Run
	// Document may be nil, and so may BasePath, which overrides the document's.
	Document *contract.Document
	BasePath *string
	// Origins, if there are any, are the only ones whose traffic counts.
	Origins []string
	Tier    Tier
	// Secrets has studied a run that may hold some. It is nil for one that was masked to its end under Document.
	Secrets *mask.Masker
	// Progress is told how many exchanges are done.
	Progress func(done int64)
}

// Overview is what holds for the run as a whole.
type Overview struct {
	Routing
	// HasNames means that some exchange has an operation, and HasIntent that one has the tool's intent.
	HasNames, HasIntent bool
	// TextBytes is the size of all the texts among the facts, before they are compressed.
	TextBytes int64
}

// Write puts a run's facts in a Parquet file.
func Write(ctx context.Context, request Request, path string) (Overview, error) {
	write := func(routing Routing) (tally, error) { return writeRouted(ctx, request, routing, path) }
	routing, total, err := settleRouting(ctx, request, write)
	return Overview{Routing: routing, HasNames: total.named, HasIntent: total.intent, TextBytes: total.textBytes}, err
}

// Route works out the Routing that Write would, and no facts.
func Route(ctx context.Context, request Request) (Routing, error) {
	count := func(routing Routing) (total tally, err error) {
		if request.Document == nil {
			return total, nil
		}
		var p pass
		p.routeUnder(request, routing)
		reader := routeLearner{routing, request}
		err = reader.each(ctx, func(x *run.Exchange) { p.count(&total, x, p.router.RouteExchange(x)) }, "status")
		return total, err
	}
	routing, _, err := settleRouting(ctx, request, count)
	return routing, err
}

// settleRouting makes a pass over the run, and another whenever one shows that the routing must change.
func settleRouting(ctx context.Context, request Request, pass func(Routing) (tally, error)) (Routing, tally, error) {
	learner, err := newRouteLearner(ctx, request)
	if err != nil {
		return Routing{}, tally{}, err
	}
	total, err := pass(learner.Routing)
	// Most runs fit their document as it is written, and are spared the surveys and the second pass.
	fitsPoorly := request.Document != nil && total.routed*2 < total.exchanges
	if err == nil && fitsPoorly && !learner.Inferred {
		err = learner.inferBasePath(ctx)
		if err == nil && learner.Inferred {
			total, err = pass(learner.Routing)
		}
	}
	if err == nil && total.fitsLoosely {
		err = learner.learnHabits(ctx)
		if err == nil && learner.Habits.Any() {
			total, err = pass(learner.Routing)
		}
	}
	return learner.Routing, total, err
}

func (p *pass) routeUnder(request Request, routing Routing) {
	document := request.Document
	p.router = routing.Router(document, request.BasePath)
	p.loose = sync.OnceValue(func() *contract.Router { return document.LooseRouter(routing.base(request.BasePath)) })
}

// writeRouted makes one pass over the run.
func writeRouted(ctx context.Context, request Request, routing Routing, path string) (tally, error) {
	r, document := request.Run, request.Document
	p := &pass{
		setting: setting{
			document: document, source: r.Manifest.Source,
			vocabulary: message.NewVocabulary(document),
		},
		operations: newOperations(document),
		tier:       request.Tier,
		setAside:   slices.Collect(maps.Keys(routing.SetAside)),
		progress:   request.Progress,
		secrets:    request.Secrets,
	}
	if document != nil {
		p.maskedUnder = request.Secrets == nil || document.Source.Hash() == r.DocumentHash()
		p.routeUnder(request, routing)
	}
	if p.tier > Core {
		var err error
		p.sites = sitesOf(document)
		if p.collections, err = p.learnCollections(ctx, r); err != nil {
			return tally{}, err
		}
	}
	return p.write(ctx, r, path)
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
		if recorded := o.byName[x.Operation]; recorded != nil && recorded.Path.Operation(x.Method) == recorded {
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
func (r Routing) Locator(document *contract.Document, basePath *string) func(*run.Exchange) (*contract.Path, *contract.Operation, string) {
	operations, router := newOperations(document), r.Router(document, basePath)
	return func(x *run.Exchange) (*contract.Path, *contract.Operation, string) {
		route := router.RouteExchange(x)
		operation, name := operations.of(x, route)
		return route.Path, operation, name
	}
}
