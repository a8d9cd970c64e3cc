package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/catalogue"
)

// Baseline sorts each problem on each operation by how it stands to an earlier result.
type Baseline struct {
	// Source is the earlier run, report or document, as the user named it.
	Source string `json:"source"`
	// ByCause is false if the baseline has no causes. Then all the faults of one kind on one operation count as one.
	ByCause      bool     `json:"byCause"`
	New          []Change `json:"new"`
	StillPresent []Change `json:"stillPresent"`
	Fixed        []Change `json:"fixed"`
	NotExercised []Change `json:"notExercised"`

	// known holds the problem and name of each occurrence that the baseline has too.
	known map[[2]string]bool
}

// Change is one problem on one operation, with its faults now and before.
type Change struct {
	Operation OperationName `json:"operation"`
	Endpoint  string        `json:"endpoint,omitempty"`
	Kind
	Problem string `json:"problem,omitempty"`
	Cause   Cause  `json:"cause"`
	Count   int64  `json:"count"`
	Before  int64  `json:"before"`
	// Why says what kept it from being exercised, or how an operation stopped working.
	Why string `json:"why,omitempty"`
}

// gateKey is what must be the same for a fault to be known.
type gateKey struct {
	// place is the operation's name in this run or, if it has none, its route.
	place string
	id    string
	cause string
}

// differ sets a report beside its baseline.
type differ struct {
	*Report
	byCause bool
	match   func(Operation) (Operation, bool)
	// now and was hold the operations of the two sides by place.
	now, was map[string]Operation
	before   map[gateKey]EarlierFaults
	// serverFailures has keys without causes.
	serverFailures map[gateKey]bool
}

// Compare sorts each problem on each operation into new, still present, fixed and not exercised,
// and decides the verdict again: only what is new fails. c is the catalogue that r was built under.
func (r *Report) Compare(earlier Earlier, c *catalogue.Catalogue) {
	b := &Baseline{
		Source: earlier.Source, ByCause: earlier.ByCause, known: map[[2]string]bool{},
		New: []Change{}, StillPresent: []Change{}, Fixed: []Change{}, NotExercised: []Change{},
	}
	r.Baseline = b
	d := newDiffer(r, earlier)
	d.followMoves()
	present := d.sortPresent()
	d.findServerFailures(present)
	for key, was := range d.before {
		if present[key] {
			continue
		}
		change := d.changeAt(key.place, was.Operation)
		change.Kind, change.Problem, change.Cause = r.kindOf(was, c), was.Problem, was.Cause
		change.Before = was.Count
		change.Why = d.unexercised(key, was)
		if change.Why == "" {
			b.Fixed = append(b.Fixed, change)
		} else {
			b.NotExercised = append(b.NotExercised, change)
		}
	}
	// Where nothing got in, the verdict says so, and that is not the fault of each operation.
	if d.byCause && r.anyLetIn() {
		d.findStopped()
	}
	for _, changes := range [][]Change{b.New, b.StillPresent, b.Fixed, b.NotExercised} {
		slices.SortFunc(changes, compareChanges)
	}
	if !b.ByCause && slices.ContainsFunc(b.StillPresent, func(c Change) bool { return c.Operation == "" }) {
		r.Notes = append(r.Notes, "Requests that fit no operation are compared with the baseline as one, "+
			"so a new fault among them can pass for a known one.")
	}
	r.decide()
}

func compareChanges(a, b Change) int {
	return cmp.Or(compareKinds(a.Kind, b.Kind), cmp.Compare(a.Operation, b.Operation),
		cmp.Compare(a.Endpoint, b.Endpoint), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Problem, b.Problem))
}

func newDiffer(r *Report, earlier Earlier) *differ {
	d := &differ{
		Report: r, byCause: earlier.ByCause, match: Matcher(r.Operations, r.Provenance.Settings["basePath"]),
		now: map[string]Operation{}, was: map[string]Operation{}, before: map[gateKey]EarlierFaults{},
	}
	for _, o := range r.Operations {
		d.now[string(o.Name)] = o
	}
	for _, o := range filter(r.called(), func(o Operation) bool { return o.State == "" }) {
		d.now[d.route(o)] = o
	}
	for _, o := range earlier.Called {
		place := d.placeOf(o)
		d.was[place] = addReplies(o, d.was[place])
	}
	for _, f := range earlier.Faults {
		if !d.byCause {
			f.Problem, f.Cause = "", ""
		}
		key := d.key(d.placeOf(f.Operation), f.ID, f.Cause)
		f.Count += d.before[key].Count
		f.Operation = addReplies(f.Operation, d.before[key].Operation)
		d.before[key] = f
	}
	return d
}

// addReplies returns o with the replies of another run added to its own.
func addReplies(o, other Operation) Operation {
	byClass := ByClass{}
	maps.Copy(byClass, o.Replies.ByClass)
	for class, count := range other.Replies.ByClass {
		byClass[class] += count
	}
	statuses := slices.Concat(o.Statuses, other.Statuses)
	slices.Sort(statuses)
	o.Requests += other.Requests
	o.Replies = Tally{byClass}
	o.Statuses = slices.Compact(statuses)
	return o
}

// key leaves out the names of path parameters, which a cause has if it points into the document's paths.
func (d *differ) key(place, id string, cause Cause) gateKey {
	if !d.byCause {
		return gateKey{place: place, id: id}
	}
	if strings.Contains(string(cause), "#/paths/") {
		cause = Cause(parameterPattern().ReplaceAllString(string(cause), "{}"))
	}
	return gateKey{place, id, string(cause)}
}

// placeOf finds an operation of the baseline in this run.
func (d *differ) placeOf(o Operation) string {
	now, found := d.match(o)
	switch {
	case found:
		return string(now.Name)
	case o.Method != "":
		return d.route(o)
	}
	return string(o.Name)
}

// route is the place of requests that fit no operation of this run. It can be no operation's name.
func (d *differ) route(o Operation) string {
	belowBase, found := strings.CutPrefix(o.Path, d.Provenance.Settings["basePath"]+"/")
	if found {
		o.Path = "/" + belowBase
	}
	return "\x00" + o.Key()
}

func (d *differ) placeOfOccurrence(o Occurrence) string {
	if o.Operation != "" || !d.byCause {
		return string(o.Operation)
	}
	return d.route(endpointOperation(o.Endpoint))
}

// changeAt names a place as this run does or, if this run lacks it, as the baseline did.
func (d *differ) changeAt(place string, was Operation) Change {
	now := d.now[place]
	switch {
	case now.State != "":
		return Change{Operation: now.Name, Endpoint: now.endpoint()}
	case now.Name != "":
		return Change{Endpoint: now.endpoint()}
	case was.State == "" && d.byCause:
		return Change{Endpoint: was.endpoint()}
	case d.now[string(was.Name)].Name != "" || was.Name == "": // Its name has gone to another operation.
		return Change{Operation: OperationName(was.endpoint()), Endpoint: was.endpoint()}
	}
	return Change{Operation: was.Name, Endpoint: was.endpoint()}
}

// sortPresent fills New and StillPresent, and returns the keys that this run has.
func (d *differ) sortPresent() map[gateKey]bool {
	b := d.Baseline
	present, changes := map[gateKey]bool{}, map[gateKey]Change{}
	for _, p := range d.Problems {
		for _, o := range p.ByOperation {
			own := d.key(d.placeOfOccurrence(o), p.ID, p.Cause)
			key := d.foldedKey(own)
			change := Change{Operation: o.Operation, Kind: p.Kind, Before: d.before[key].Count}
			change.Count = changes[own].Count + o.Count
			if d.byCause {
				change.Problem, change.Cause = p.Problem, p.Cause
			}
			if d.byCause || o.Operation != "" {
				change.Endpoint = o.Endpoint
			}
			changes[own] = change
			present[key] = true
			b.known[[2]string{p.Problem, o.Name()}] = change.Before > 0
		}
	}
	for _, change := range changes {
		if change.Before == 0 {
			b.New = append(b.New, change)
		} else {
			b.StillPresent = append(b.StillPresent, change)
		}
	}
	return present
}

// foldedKey is where the baseline would have a fault, since some tools count three kinds as one.
func (d *differ) foldedKey(key gateKey) gateKey {
	folded := gateKey{place: key.place, id: catalogue.OffSchema}
	if d.before[folded].Folded && (key.id == catalogue.UndeclaredStatus || key.id == catalogue.UndeclaredContentType) {
		return folded
	}
	return key
}

func (r *Report) checkOf(id string) (Check, bool) {
	i := slices.IndexFunc(r.Checks, func(c Check) bool { return c.ID == id })
	if i < 0 {
		return Check{}, false
	}
	return r.Checks[i], true
}

func (r *Report) kindOf(was EarlierFaults, c *catalogue.Catalogue) Kind {
	if check, has := r.checkOf(was.ID); has {
		return check.Kind
	}
	return newKinds([]Rule{{ID: was.ID, Severity: was.Severity, Title: was.Title}}, c).category(was.ID).Kind()
}
