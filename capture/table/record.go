package table

import (
	"encoding/binary"
	"slices"
)

// A record is one row by itself, for a file that must be readable before it is finished. It is a field
// for each column. A field is a varint that is 0 for NULL, and otherwise one more than the length of the
// value that follows. A heading says how many fields there are, and names them.

// AppendHeading appends the number of columns, and then their names as fields.
func AppendHeading[R any](b []byte, columns []Column[R]) []byte {
	b = binary.AppendUvarint(b, uint64(len(columns)))
	for _, c := range columns {
		b = appendField(b, c.Name, true)
	}
	return b
}

// AppendRecord appends a row.
func AppendRecord[R any](b []byte, columns []Column[R], row *R) []byte {
	var varint [binary.MaxVarintLen64]byte
	for i := range columns {
		switch c := &columns[i]; {
		case c.text != nil:
			text := *c.text(row)
			b = appendField(b, text, text != "")
		case c.getBytes != nil:
			value, ok := c.getBytes(row)
			b = appendField(b, value, ok)
		default:
			number, ok := c.getNumber(row)
			b = appendField(b, binary.AppendVarint(varint[:0], number), ok)
		}
	}
	return b
}

func appendField[S string | []byte](b []byte, value S, ok bool) []byte {
	if !ok {
		return append(b, 0)
	}
	b = binary.AppendUvarint(b, uint64(len(value))+1)
	return append(b, value...)
}

// cutField returns a nil value for NULL.
func cutField(b []byte) (value, rest []byte, ok bool) {
	n, width := binary.Uvarint(b)
	if width <= 0 || n > uint64(len(b)-width)+1 {
		return nil, nil, false
	}
	b = b[width:]
	if n == 0 {
		return nil, b, true
	}
	return b[:n-1], b[n-1:], true
}

// RecordReader reads the records that follow one heading. A column that the heading does not name
// is NULL, and a field that is none of the columns is passed over.
type RecordReader[R any] struct {
	setters []func(*R, []byte)
}

// NewRecordReader returns false if the heading is not one.
func NewRecordReader[R any](heading []byte, columns []Column[R]) (*RecordReader[R], bool) {
	count, width := binary.Uvarint(heading)
	if width <= 0 {
		return nil, false
	}
	r, rest := &RecordReader[R]{}, heading[width:]
	for range count {
		name, after, ok := cutField(rest)
		if !ok {
			return nil, false
		}
		r.setters = append(r.setters, fieldSetter(columns, string(name)))
		rest = after
	}
	return r, len(rest) == 0
}

func fieldSetter[R any](columns []Column[R], name string) func(*R, []byte) {
	i := slices.IndexFunc(columns, func(c Column[R]) bool { return c.Name == name })
	if i < 0 {
		return func(*R, []byte) {}
	}
	c := &columns[i]
	if c.setNumber == nil {
		return c.bytesSetter()
	}
	return func(row *R, value []byte) {
		number, _ := binary.Varint(value)
		c.setNumber(row, number)
	}
}

// Cut reads the first record of b into row, whose bytes then point into b.
func (r *RecordReader[R]) Cut(b []byte, row *R) (rest []byte, ok bool) {
	var empty R
	*row = empty
	for _, set := range r.setters {
		value, after, ok := cutField(b)
		if !ok {
			return nil, false
		}
		if value != nil {
			set(row, value)
		}
		b = after
	}
	return b, len(r.setters) > 0
}
