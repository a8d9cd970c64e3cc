package facts

import "github.com/rejudge/rejudge/capture/table"

// column is a fact. It points at its value in the state of its probe, in one of four ways.
type column struct {
	table.Column[struct{}]
	doc     string
	text    *string
	integer *int64
	flag    *truth
	number  *optional
}

// optional is a number that may be 0 and yet known.
type optional struct {
	value int64
	known bool
}

// text is NULL when empty.
func text(name, doc string, value *string) column {
	return column{Column: table.Text[struct{}](name, nil), doc: doc, text: value}
}

// integer is NULL when 0.
func integer(name, doc string, value *int64) column {
	return column{Column: table.Int64[struct{}](name, nil, nil), doc: doc, integer: value}
}

// flag is NULL when unknown.
func flag(name, doc string, value *truth) column {
	return column{Column: table.Bool[struct{}](name, nil), doc: doc, flag: value}
}

// rows gathers the facts of one exchange after another. Most are NULL, so it looks at each value
// where it lies, and calls nothing for those.
type rows struct {
	*table.Group[struct{}]
	texts    []source[string]
	integers []source[int64]
	flags    []source[truth]
	numbers  []source[optional]
}

type source[T any] struct {
	value *T
	cells table.Cells
}

func newRows(columns []column) *rows {
	r := &rows{Group: table.NewGroup(layout(columns))}
	for _, c := range columns {
		switch cells := r.Cells(c.Name); {
		case c.text != nil:
			r.texts = append(r.texts, source[string]{c.text, cells})
		case c.integer != nil:
			r.integers = append(r.integers, source[int64]{c.integer, cells})
		case c.flag != nil:
			r.flags = append(r.flags, source[truth]{c.flag, cells})
		default:
			r.numbers = append(r.numbers, source[optional]{c.number, cells})
		}
	}
	return r
}

func layout(columns []column) (list []table.Column[struct{}]) {
	for _, c := range columns {
		list = append(list, c.Column)
	}
	return list
}

func (r *rows) add() {
	for _, c := range r.texts {
		if *c.value != "" {
			r.PutText(c.cells, *c.value)
		}
	}
	for _, c := range r.integers {
		if *c.value != 0 {
			r.PutNumber(c.cells, *c.value)
		}
	}
	for _, c := range r.flags {
		if *c.value != unknown {
			r.PutNumber(c.cells, int64(*c.value-no))
		}
	}
	for _, c := range r.numbers {
		if c.value.known {
			r.PutNumber(c.cells, c.value.value)
		}
	}
	r.EndRow()
}
