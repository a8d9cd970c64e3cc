package table

import (
	"bytes"
	"reflect"
	"testing"
)

func TestARecordIsReadWithMoreOrFewerColumns(t *testing.T) {
	all, full := sampleColumns(), sample{"a", "b", []byte{}, -4, 5}
	for name, c := range map[string]struct {
		written, read []Column[sample]
		want          sample
	}{
		"the same": {all, all, full},
		"more":     {all[1:4], all, sample{raw: "b", body: []byte{}, number: -4}},
		"fewer":    {all, all[3:], sample{number: -4, small: 5}},
	} {
		r, ok := NewRecordReader(AppendHeading(nil, c.written), c.read)
		if !ok {
			t.Fatalf("%s: the heading was refused", name)
		}
		got := sample{text: "left from the row before"}
		rest, ok := r.Cut(AppendRecord(nil, c.written, &full), &got)
		if !ok || len(rest) > 0 || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzRecord(f *testing.F) {
	columns := sampleColumns()
	heading := AppendHeading(nil, columns)
	f.Add(heading, AppendRecord(nil, columns, &sample{"a", "b", []byte("c"), 4, 5}))
	f.Fuzz(func(t *testing.T, anyHeading, data []byte) {
		var row, again sample
		r, ok := NewRecordReader(anyHeading, columns)
		if ok {
			_, ok = r.Cut(data, &row)
		}
		if !ok {
			return
		}
		record := AppendRecord(nil, columns, &row)
		r, _ = NewRecordReader(heading, columns)
		if _, ok := r.Cut(record, &again); !ok || !bytes.Equal(record, AppendRecord(nil, columns, &again)) {
			t.Fatalf("%+v came back as %+v", row, again)
		}
	})
}
