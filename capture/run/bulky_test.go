package run

import "testing"

func TestBulkShowsInTheManifest(t *testing.T) {
	segment := func(size, rows int64) Segment { return Segment{File: File{Size: size}, Rows: rows} }
	for _, c := range []struct {
		segments []Segment
		want     bool
	}{
		{[]Segment{segment(40<<20, 1<<20), segment(9<<10, 1)}, false},
		{[]Segment{segment(30<<20, 256)}, true},
		{[]Segment{segment(9<<10, 256), segment(9<<10, 1)}, true},
	} {
		if r := (Run{Manifest: Manifest{Segments: c.segments}}); r.Bulky() != c.want {
			t.Errorf("%v: want %t", c.segments, c.want)
		}
	}
}
