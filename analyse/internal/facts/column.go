package facts

import (
	"time"

	"github.com/rejudge/rejudge/capture/table"
)

// row is empty, since each column finds its value in the state of its probe.
type row = struct{}

// column is a fact.
type column struct {
	table.Column[row]
	doc string
}

// optional is a number that may be 0 and yet known.
type optional struct {
	value int64
	known bool
}

// text is NULL when empty.
func text(name, doc string, value *string) column {
	return column{table.Text(name, func(*row) *string { return value }), doc}
}

// integer is NULL when 0.
func integer(name, doc string, value *int64) column {
	return column{table.Int64(name, func(*row) (int64, bool) { return *value, *value != 0 }, nil), doc}
}

// flag is NULL when unknown.
func flag(name, doc string, value *truth) column {
	return column{table.Bool(name, func(*row) (int64, bool) { return int64(*value - no), *value != unknown }), doc}
}

// moment is NULL for the zero time.
func moment(name, doc string, value *time.Time) column {
	return column{table.Time(name, func(*row) *time.Time { return value }), doc}
}

func (o *optional) get(*row) (int64, bool) { return o.value, o.known }

func layout(columns []column) (list []table.Column[row]) {
	for _, c := range columns {
		list = append(list, c.Column)
	}
	return list
}
