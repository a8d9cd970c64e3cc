package migrate

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// Options say what a report is translated to.
type Options struct {
	To *catalogue.Catalogue
	// Fold adds undeclared statuses and content types to replies off their schema, where other tools
	// count them. It cannot be undone.
	Fold bool
}

// Translation is a report before and after.
type Translation struct {
	Before, After *Report
	Migration     Migration
}

// translator rewrites rows that name a kind.
type translator struct {
	Options
	numbering numbering
}

// Translate returns r under another catalogue, in the format that it came in. r is left as it is.
func Translate(r *Report, o Options) (*Translation, error) {
	t, root := translator{o, r.numbering}, r.root.clone()
	rewrite := t.rewriteRESTest
	if r.Format == WFC {
		rewrite = t.rewriteWFC
	}
	if err := rewrite(root); err != nil {
		return nil, err
	}
	// rejudge's own reports always have the list. Another tool's has it only while it is needed.
	if len(get[[]*object](root, "notInCatalogue")) == 0 && !r.IsOurs() {
		root.remove("notInCatalogue")
	}
	stated := root.child("faultCatalogue")
	set(stated, "name", cmp.Or(get[string](stated, "name"), catalogue.Name))
	set(stated, "version", o.To.Version)
	set(root, "faultCatalogue", stated)
	record := t.record(r)
	set(root, "migration", record)

	// The counts after are read back from what will be written, not worked out beside it.
	after, err := parseOne(root, o.To)
	if err != nil {
		return nil, err
	}
	if r.Format == WFC && after.Total() != r.Total() {
		faults := root.child("faults")
		replace(faults, "totalNumber", after.Total())
		set(root, "faults", faults)
	}
	return &Translation{r, after, record}, nil
}

// TranslateFile translates each report in a file. from and to are versions or catalogue files, and
// from may be empty.
func TranslateFile(path, from, to string, fold bool) (translations []*Translation, err error) {
	o := Options{Fold: fold}
	if o.To, err = catalogue.Load(to); err != nil {
		return nil, err
	}
	var source *catalogue.Catalogue
	if from != "" {
		if source, err = catalogue.Load(from); err != nil {
			return nil, err
		}
	}
	reports, err := Read(path, source)
	if err != nil {
		return nil, err
	}
	for _, r := range reports {
		t, err := Translate(r, o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		translations = append(translations, t)
	}
	return translations, nil
}

// WriteJSON writes the translated reports: one as an object, several as an array.
func WriteJSON(w io.Writer, translations []*Translation) error {
	var roots []*object
	for _, t := range translations {
		roots = append(roots, t.After.root)
	}
	if len(roots) == 1 {
		return report.EncodeJSON(w, roots[0])
	}
	return report.EncodeJSON(w, roots)
}

func (t translator) folds(id string) bool {
	return t.Fold && (id == catalogue.UndeclaredStatus || id == catalogue.UndeclaredContentType)
}

// number returns the kind that id and code become. Its Code is 0 if the target has none for it, and
// its Name is empty if it stays the tool's own.
func (t translator) number(id string, code int) catalogue.Kind {
	if t.folds(id) {
		id, code = catalogue.OffSchema, 0
	}
	if kind, found := t.To.ByID(id); found {
		return kind
	}
	if catalogue.IsToolCode(code) && !inAnyRelease(id) {
		return catalogue.Kind{ID: id, Code: code}
	}
	return catalogue.Kind{ID: id}
}

func inAnyRelease(id string) bool {
	return slices.ContainsFunc(catalogue.Releases(), func(c *catalogue.Catalogue) bool {
		return slices.ContainsFunc(c.Kinds, func(k catalogue.Kind) bool { return k.ID == id })
	})
}

// renumber rewrites the members of row that come from the catalogue, and puts the id beside the code.
func (t translator) renumber(row *object) error {
	e := entryOf(row)
	id, err := t.numbering.identify(e)
	if err != nil {
		return err
	}
	kind := t.number(id, e.Code)
	if !row.has("id") {
		row.keys = slices.Insert(row.keys, slices.Index(row.keys, row.spelt("code"))+1, "id")
	}
	row.values[row.spelt("id")] = encode(kind.ID)
	set(row, "code", report.Code(kind.Code))
	if kind.Name == "" && kind.Code != 0 {
		return nil
	}
	label := kind.Label()
	if kind.Code == 0 {
		label = kind.ID
	}
	replace(row, "label", label)
	replace(row, "descriptiveName", kind.Name)
	replace(row, "testCaseLabel", kind.TestCaseLabel)
	if t.Fold && kind.ID == catalogue.OffSchema {
		replace(row, "title", "Reply off the document")
		replace(row, "advice", "The status, content type or body is not what the document declares: fix whichever of the two is wrong.")
	}
	return nil
}
