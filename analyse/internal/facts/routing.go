package facts

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Routing is how a run's requests were sent to operations, and which of them were left out.
type Routing struct {
	// BasePath is the prefix that requests were routed under. Inferred means that it came from the traffic.
	BasePath string
	Inferred bool
	Habits   contract.Habits
	// SetAside counts the requests to each origin that is not the API's.
	SetAside map[string]int64
}

// Router routes as the facts were routed, given the document and the base path that they were written with.
func (r Routing) Router(document *contract.Document, given *string) *contract.Router {
	if document == nil {
		return &contract.Router{}
	}
	return document.RouterWith(r.base(given), r.Habits)
}

func (r Routing) base(given *string) *string {
	if r.Inferred {
		return &r.BasePath
	}
	return given
}

// Notes says in sentences what was inferred.
func (r Routing) Notes() (notes []string) {
	if r.Inferred {
		notes = append(notes, fmt.Sprintf("The document's base path fits next to none of the traffic, "+
			"so the base path /%s was inferred from it; --base-path overrides.", strings.TrimPrefix(r.BasePath, "/")))
	}
	if r.Habits.AnyCase {
		notes = append(notes, "The server took paths in another letter case than the document's, so they were routed too.")
	}
	for _, template := range r.Habits.Spanning {
		notes = append(notes, "The server took slashes in the last parameter of "+template+", so such requests were routed there.")
	}
	return notes
}

// routeLearner works out a Routing from a run.
type routeLearner struct {
	Routing
	request Request
}

// newRouteLearner settles which origins are the API's, since no other traffic may count for anything.
func newRouteLearner(ctx context.Context, request Request) (*routeLearner, error) {
	l := &routeLearner{request: request}
	document := request.Document
	switch {
	case document == nil:
	case request.BasePath != nil:
		l.BasePath = *request.BasePath
	case len(document.BasePaths) > 0:
		l.BasePath = document.BasePaths[0]
	}
	switch {
	case len(request.Origins) > 0:
		return l, l.keepChosenOrigins(ctx)
	case document != nil && request.Run.Manifest.Source.Browser:
		return l, l.keepFittingOrigins(ctx)
	}
	return l, nil
}

// each reads the address and some more columns of every exchange that is not set aside.
func (l *routeLearner) each(ctx context.Context, use func(*run.Exchange), columns ...string) error {
	for x, err := range l.request.Run.All(append(columns, "seq", "method", "origin", "target")...) {
		if err == nil && x.Seq%4096 == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		if l.SetAside[x.Origin] == 0 {
			use(x)
		}
	}
	return nil
}

// inferBasePath takes the prefix that the traffic uses, if the document's fits next to none of it.
func (l *routeLearner) inferBasePath(ctx context.Context) error {
	if l.request.BasePath != nil {
		return nil
	}
	survey := l.request.Document.Survey()
	err := l.each(ctx, func(x *run.Exchange) { survey.Add(x.Method, x.Target) })
	if base, inferred := survey.BasePath(); inferred {
		l.BasePath, l.Inferred = base, true
	}
	return err
}

func (l *routeLearner) learnHabits(ctx context.Context) error {
	survey := l.request.Document.SurveyHabits(l.base(l.request.BasePath))
	err := l.each(ctx, survey.Add, "status", "response_headers", "response_body")
	l.Habits = survey.Habits()
	return err
}

// keepChosenOrigins sets aside all but the origins that the user named.
func (l *routeLearner) keepChosenOrigins(ctx context.Context) error {
	requests := map[string]int64{}
	if err := l.each(ctx, func(x *run.Exchange) { requests[x.Origin]++ }); err != nil {
		return err
	}
	origins := slices.Sorted(maps.Keys(requests))
	for _, chosen := range l.request.Origins {
		isChosen := func(origin string) bool { return contract.HostOf(origin) == contract.HostOf(chosen) }
		if !slices.ContainsFunc(origins, isChosen) {
			return fmt.Errorf("--origin %s: no request went there; %s", mask.ShareText(chosen), listOrigins(origins))
		}
		maps.DeleteFunc(requests, func(origin string, _ int64) bool { return isChosen(origin) })
	}
	l.SetAside = requests
	return nil
}

func listOrigins(origins []string) string {
	const shown = 10
	list := strings.Join(origins[:min(len(origins), shown)], ", ")
	switch {
	case list == "":
		return "the run does not say where its requests went"
	case len(origins) > shown:
		list += fmt.Sprintf(" and %d more", len(origins)-shown)
	}
	return "the run's origins are " + mask.ShareText(list)
}

// keepFittingOrigins sorts a browser's traffic. The API is on the document's own hosts if it was called
// there, and otherwise on each origin where some request fits the document.
func (l *routeLearner) keepFittingOrigins(ctx context.Context) error {
	if err := l.inferBasePath(ctx); err != nil {
		return err
	}
	router := l.Router(l.request.Document, l.request.BasePath)
	loose := l.request.Document.LooseRouter(l.base(l.request.BasePath))
	requests := map[string]int64{}
	fits := map[string]bool{}
	own := map[string]bool{}
	err := l.each(ctx, func(x *run.Exchange) {
		requests[x.Origin]++
		if !fits[x.Origin] && router.Route(x.Method, x.Target).Operation != nil {
			fits[x.Origin] = true
		}
		if !own[x.Origin] && loose.RouteExchange(x).Operation != nil && l.request.Document.NamesHost(x.Origin) {
			own[x.Origin] = true
		}
	})
	if len(own) > 0 {
		fits = own
	}
	maps.DeleteFunc(requests, func(origin string, _ int64) bool { return fits[origin] })
	l.SetAside = requests
	return err
}
