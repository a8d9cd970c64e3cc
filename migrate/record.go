package migrate

import (
	"cmp"
	"slices"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// Migration is the record that a translated report keeps under "migration".
type Migration struct {
	From string `json:"from"`
	To   string `json:"to"`
	// How says how From is known.
	How string `json:"how"`
	// CountedUnder is the version that the tool itself used, however often the report was translated.
	CountedUnder string `json:"countedUnder"`
	// Moved lists the kinds whose code changed, and Unchanged the other kinds that were found.
	Moved     []Move `json:"moved"`
	Unchanged []Move `json:"unchanged"`
	// NotMeasured lists the kinds of To that CountedUnder lacked and that the tool did not look for.
	NotMeasured []Unmeasured `json:"notMeasured"`
	// Measured lists the ids that the tool is known to have looked for.
	Measured []string `json:"measured"`
	Folded   bool     `json:"folded"`
	Notes    []string `json:"notes"`
}

// Move is one kind's code before and after. A code of 0 stands for notInCatalogue.
type Move struct {
	ID    string      `json:"id"`
	From  report.Code `json:"from"`
	To    report.Code `json:"to"`
	Count int64       `json:"count"`
	// Promoted marks a tool's experimental code for what became a catalogue kind.
	Promoted bool `json:"promoted,omitempty"`
	// FoldedInto is the id that the faults now count under.
	FoldedInto string `json:"foldedInto,omitempty"`
}

// Unmeasured is a kind whose count is unknown.
type Unmeasured struct {
	ID   string `json:"id"`
	Code int    `json:"code"`
}

func (t translator) record(r *Report) Migration {
	m := Migration{
		From: r.Catalogue, To: t.To.Version, How: r.How, CountedUnder: r.origin, Measured: r.Measured, Folded: t.Fold || r.Folded,
		Moved: []Move{}, Unchanged: []Move{}, Notes: append([]string{}, r.notes...),
	}
	// A tool that folds by itself has each fault's text to tell the kinds apart, before and after.
	if t.Fold && !r.Folded {
		m.Measured = slices.DeleteFunc(slices.Clone(m.Measured), t.folds)
	}
	for _, before := range r.Kinds {
		after := t.number(before.ID, before.Code)
		move := Move{
			ID: before.ID, From: report.Code(before.Code), To: report.Code(after.Code), Count: before.Count,
			Promoted: catalogue.IsToolCode(before.Code) && inAnyRelease(before.ID),
		}
		if t.folds(before.ID) {
			move.FoldedInto = after.ID
		}
		if move.From == move.To {
			m.Unchanged = append(m.Unchanged, move)
		} else {
			m.Moved = append(m.Moved, move)
		}
	}
	m.NotMeasured = t.notMeasured(r)
	m.Notes = append(m.Notes, t.caveats(r, m)...)
	return m
}

// notMeasured takes a catalogue that is not at hand to have had no kinds.
func (t translator) notMeasured(r *Report) []Unmeasured {
	unmeasured := []Unmeasured{}
	origin, _ := catalogue.Release(r.origin)
	if r.origin == r.Catalogue {
		origin = r.numbering.catalogue
	}
	for _, kind := range t.To.Kinds {
		if _, had := cmp.Or(origin, &catalogue.Catalogue{}).ByID(kind.ID); !had && !r.Measures(kind.ID) {
			unmeasured = append(unmeasured, Unmeasured{kind.ID, kind.Code})
		}
	}
	return unmeasured
}

func (t translator) caveats(r *Report, m Migration) []string {
	var notes []string
	if r.Unlisted > 0 {
		notes = append(notes, "The report gives only a total and lists no fault, so the count of each kind is unknown.")
	}
	if t.Fold && (r.Format != WFC || r.IsOurs()) {
		notes = append(notes, "Folding F920 and F921 into the schema kind is approximate: EvoMaster and Schemathesis also "+
			"judge the status and content type of 5xx replies, and count distinct faults, not exchanges.")
	}
	if r.Format == WFC && !r.IsOurs() && slices.ContainsFunc(m.Unchanged, func(m Move) bool { return catalogue.IsToolCode(int(m.To)) }) {
		notes = append(notes, "The 9xx codes that stayed belong to "+r.Tool.Name+" "+r.Tool.Version+
			"; another tool or version may mean something else by them.")
	}
	if t.To.Note != "" && !slices.Contains([]string{oldNumbers, newNumbers}, t.To.Version) {
		notes = append(notes, "Catalogue "+t.To.Version+": "+t.To.Note)
	}
	return notes
}
