package usage

import (
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/rejudge/rejudge/capture/table"
)

// Row is a row of the view coverage: an item or a gap.
type Row struct {
	Operation, Method, Template string
	Thing
	// Within is the name of the member, alternative or parameter that must be there for this to be.
	Within             string
	Declared, Required bool
	Sent, Succeeded    int64
	// Unknown means that the recording lacks the part of the calls that would show it, or has a mask there.
	Unknown bool
}

// OutsideBase is the Location of an undocumented operation that is not below the base path.
const OutsideBase = "outside the base path"

// Rows yields what the document declares, in its order, and then what it lacks.
func (t *Tally) Rows(yield func(Row) bool) {
	for o, item := range t.items {
		row := Row{
			Operation: o.Name, Method: o.Method, Template: o.Template, Thing: item.Thing,
			Declared: true, Required: item.Required, Sent: item.Sent, Succeeded: item.Succeeded,
			Unknown: item.Sent == 0 && (item.masked || o.needed&^o.recorded&item.shownBy != 0),
		}
		if item.Within != nil {
			row.Within = item.Within.Name
		}
		if !yield(row) {
			return
		}
	}
	for _, route := range t.Routes() {
		row := Row{Method: route.Method, Template: route.Template, Sent: route.Sent, Succeeded: route.Succeeded}
		row.Kind = Operation
		if route.Outside {
			row.Location = OutsideBase
		}
		if !yield(row) {
			return
		}
	}
	for _, o := range t.Document.Operations {
		for _, gap := range listed(t.Gaps(o)) {
			row := Row{Operation: o.Name, Method: o.Method, Template: o.Template, Thing: gap.Thing, Within: gap.Object}
			row.Name = MemberName(gap.Object, gap.Name)
			row.Sent = gap.Sent
			row.Succeeded = gap.Succeeded
			if !yield(row) {
				return
			}
		}
	}
}

// listed leaves out the gaps that are doubted, and the media types of a status that is itself a gap.
func listed(gaps []*Gap) []*Gap {
	lacked := map[string]bool{}
	for _, gap := range gaps {
		if gap.Kind == Status {
			lacked[gap.Name] = true
		}
	}
	return slices.DeleteFunc(gaps, func(gap *Gap) bool {
		return gap.Doubted || gap.Kind == ReplyType && lacked[gap.Location]
	})
}

func columns() []table.Column[Row] {
	text := table.Text[Row]
	number := func(name string, at func(*Row) *int64) table.Column[Row] {
		get := func(r *Row) (int64, bool) { return *at(r), true }
		return table.Int64(name, get, func(r *Row, n int64) { *at(r) = n })
	}
	// Go cannot read a table's truth values back, so these are 0 and 1.
	truth := func(name string, at func(*Row) *bool) table.Column[Row] {
		get := func(r *Row) (int64, bool) {
			if *at(r) {
				return 1, true
			}
			return 0, true
		}
		return table.Int32(name, get, func(r *Row, n int64) { *at(r) = n == 1 })
	}
	return []table.Column[Row]{
		text("operation", func(r *Row) *string { return &r.Operation }),
		text("method", func(r *Row) *string { return &r.Method }),
		text("template", func(r *Row) *string { return &r.Template }),
		text("kind", func(r *Row) *string { return (*string)(&r.Kind) }),
		text("location", func(r *Row) *string { return &r.Location }),
		text("name", func(r *Row) *string { return &r.Name }),
		text("value", func(r *Row) *string { return &r.Value }),
		text("within", func(r *Row) *string { return &r.Within }),
		truth("declared", func(r *Row) *bool { return &r.Declared }),
		truth("required", func(r *Row) *bool { return &r.Required }),
		truth("unknown", func(r *Row) *bool { return &r.Unknown }),
		number("sent", func(r *Row) *int64 { return &r.Sent }),
		number("succeeded", func(r *Row) *int64 { return &r.Succeeded }),
	}
}

const rowsPerGroup = 1 << 16

// Write puts the rows in a Parquet file.
func (t *Tally) Write(path string) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	w, err := table.NewWriter(file, columns(), table.Quick)
	if err != nil {
		return err
	}
	group := table.NewGroup(columns())
	for row := range t.Rows {
		if group.Rows() == rowsPerGroup {
			if err := w.Write(group); err != nil {
				return err
			}
			group.Reset()
		}
		group.Add(&row)
	}
	if group.Rows() > 0 {
		err = w.Write(group)
	}
	return errors.Join(err, w.Close())
}

// readRows yields the rows that Write kept. Each lasts until the next.
func readRows(path string) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		r, err := table.Open(path, columns())
		if err != nil {
			yield(nil, err)
			return
		}
		defer func() { _ = r.Close() }()
		r.All()(yield)
	}
}
