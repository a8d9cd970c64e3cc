package report

import (
	"cmp"
	"slices"

	"github.com/rejudge/rejudge/catalogue"
)

// Earlier is the result that a run is compared with, from a run or from any tool's report.
type Earlier struct {
	// Source is the run, report or document, as the user named it.
	Source string
	Faults []EarlierFaults
}

// EarlierFaults counts one kind on one operation. Of the operation, the name or the method and path
// may be missing; the severity and title matter only for a kind that no rule of ours describes.
type EarlierFaults struct {
	Operation Operation
	ID        string
	Severity  Severity
	Title     string
	Count     int64
	// Folded marks replies off their schema that may as well be undeclared statuses or content types.
	Folded bool
}

// AsEarlier returns r's faults, to be the baseline of another report.
func (r *Report) AsEarlier(source string) Earlier {
	earlier, operations := Earlier{Source: source}, r.operationsByName()
	for _, g := range r.Groups() {
		for _, o := range g.Operations {
			earlier.Faults = append(earlier.Faults, EarlierFaults{operations[o.Operation], o.ID, o.Severity, o.Title, o.Count, false})
		}
	}
	return earlier
}

// Compare sorts each pair of operation and kind into new, still present, fixed and not exercised,
// and decides the verdict again: only what is new fails. c is the catalogue that r was built under.
func (r *Report) Compare(earlier Earlier, c *catalogue.Catalogue) {
	b := &Baseline{Source: earlier.Source, New: []Change{}, StillPresent: []Change{}, Fixed: []Change{}, NotExercised: []Change{}}
	before := r.matchEarlier(earlier.Faults)
	present := map[pair]bool{}
	for _, g := range r.Groups() {
		for _, o := range g.Operations {
			key := pair{o.Operation, o.ID}
			folded := pair{o.Operation, catalogue.OffSchema}
			if before[folded].Folded && (o.ID == catalogue.UndeclaredStatus || o.ID == catalogue.UndeclaredContentType) {
				key = folded
			}
			change := Change{Operation: o.Operation, Kind: o.Kind, Count: o.Count, Before: before[key].Count}
			if change.Before == 0 {
				b.New = append(b.New, change)
			} else {
				b.StillPresent = append(b.StillPresent, change)
			}
			present[key] = true
		}
	}
	operations := r.operationsByName()
	for key, was := range before {
		if present[key] {
			continue
		}
		change := Change{Operation: key.operation, Kind: r.kindOf(was, c), Before: was.Count}
		if change.Why = r.unexercised(key, operations[key.operation], was.Operation); change.Why == "" {
			b.Fixed = append(b.Fixed, change)
		} else {
			b.NotExercised = append(b.NotExercised, change)
		}
	}
	for _, changes := range [][]Change{b.New, b.StillPresent, b.Fixed, b.NotExercised} {
		slices.SortFunc(changes, func(a, b Change) int {
			return cmp.Or(compareKinds(a.Kind, b.Kind), cmp.Compare(a.Operation, b.Operation))
		})
	}
	if slices.ContainsFunc(b.StillPresent, func(c Change) bool { return c.Operation == "" }) {
		r.Notes = append(r.Notes, "Requests that fit no operation are compared with the baseline as one, so a new fault among them can pass for a known one.")
	}
	r.Baseline = b
	r.decide()
}

// matchEarlier files earlier faults under this run's names for their operations.
func (r *Report) matchEarlier(faults []EarlierFaults) map[pair]EarlierFaults {
	match, byName := Matcher(r.Operations, r.Provenance.Settings["basePath"]), r.operationsByName()
	matched := map[pair]EarlierFaults{}
	for _, f := range faults {
		o := f.Operation
		now, found := match(o)
		name := now.Name
		if !found {
			name = o.Name
			if o.Method != "" && (name == "" || byName[name].Method != "") { // its name has gone to another operation
				name = OperationName(o.Method + " " + o.Path)
			}
		}
		key := pair{name, f.ID}
		f.Count += matched[key].Count
		matched[key] = f
	}
	return matched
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

// unexercised says why the absence of a fault proves nothing, or nothing if it shows a fix.
func (r *Report) unexercised(key pair, now, before Operation) string {
	answered := now.Requests - now.Replies.ByClass[NoReply]
	switch check, _ := r.checkOf(key.id); {
	case key.operation == "":
		return "requests that fit no operation cannot be matched between runs"
	case now.Name == "":
		return "this run has no such operation"
	case now.Requests == 0:
		return "the operation was not called"
	case check.State != Ran:
		return "no rule looked for this kind"
	case answered == 0:
		return "the operation never answered"
	case slices.ContainsFunc(r.Suppressed, func(s Suppressed) bool { return key == pair{s.Operation, s.ID} }):
		return "its faults are suppressed"
	case r.uncheckedReplies(key, "") >= answered:
		return "no reply could be checked"
	case r.uncheckedReplies(key, "shapeUnusable") > 0:
		return "a flaw in the document kept some replies from being checked"
	case !anyReaches(check.Fix, before.Statuses, now.Statuses):
		return "every request was turned away, or did not get as far as before"
	}
	return ""
}

// uncheckedReplies counts those with one reason or, given none, with any.
func (r *Report) uncheckedReplies(key pair, reason string) (count int64) {
	for _, row := range r.NotChecked {
		for _, share := range row.Operations {
			if key == (pair{share.Operation, row.ID}) && (reason == "" || reason == row.Reason) {
				count += share.Replies
			}
		}
	}
	return count
}

// anyReaches reports whether some reply of an operation shows that a request got as far as the
// baseline's best one. A report does not say which reply each fault was on.
func anyReaches(fix Fix, before, now []int) bool {
	// Where the baseline gives no statuses, any reply that comes from the operation itself will do.
	was := 500
	if best := slices.IndexFunc(before, func(status int) bool { return !circumstantial(status) }); best >= 0 {
		was = before[best]
	} else if len(before) > 0 {
		was = before[0]
	}
	return slices.ContainsFunc(now, func(status int) bool { return fix.Reaches(was, status) })
}
