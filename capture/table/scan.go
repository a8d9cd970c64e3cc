package table

import "github.com/apache/arrow-go/v18/parquet/file"

// scan moves the cursors of a row group in step.
type scan[R any] struct {
	chunks   []file.ColumnChunkReader
	cursors  []cursor[R]
	position int
	// err is why the scan could not begin.
	err error
	// rows are few enough to stay in the processor's nearest cache while each column is filled in.
	rows [48]R
}

// newScan decodes the first page of each column, which in most files is the only one.
// The scan must be finished or closed.
func (r *Reader[R]) newScan(group int) *scan[R] {
	s := &scan[R]{}
	rowGroup := r.file.RowGroup(group)
	for i, c := range r.columns {
		chunk, err := rowGroup.Column(r.file.MetaData().Schema.ColumnIndexByName(c.Name))
		if err != nil {
			s.err = err
			return s
		}
		s.chunks = append(s.chunks, chunk)
		s.cursors = append(s.cursors, r.columns[i].newCursor(chunk))
	}
	if rowGroup.NumRows() > 0 {
		_, s.err = s.ready(1)
	}
	return s
}

func (s *scan[R]) close() {
	for _, chunk := range s.chunks {
		_ = chunk.Close()
	}
}

// finish yields the rows in the ranges, or an error, and closes the scan. It reports whether the caller may go on.
func (s *scan[R]) finish(ranges []Range, yield func(*R, error) bool) bool {
	defer s.close()
	if s.err != nil {
		yield(nil, s.err)
		return false
	}
	for _, wanted := range ranges {
		for s.position < wanted.To {
			rows, err := s.next(wanted)
			if err != nil {
				yield(nil, err)
				return false
			}
			for i := range rows {
				if !yield(&rows[i], nil) {
					return false
				}
			}
		}
	}
	return true
}

// next returns the next few of the wanted rows.
func (s *scan[R]) next(wanted Range) ([]R, error) {
	for s.position < wanted.From {
		count, err := s.ready(wanted.From - s.position)
		if err != nil {
			return nil, err
		}
		for _, c := range s.cursors {
			c.Skip(count)
		}
		s.position += count
	}
	count, err := s.ready(min(wanted.To-s.position, len(s.rows)))
	if err != nil {
		return nil, err
	}
	rows := s.rows[:count]
	clear(rows)
	for _, c := range s.cursors {
		c.Give(rows)
	}
	s.position += count
	return rows, nil
}

// ready returns how many rows, up to most, every cursor can take.
func (s *scan[R]) ready(most int) (int, error) {
	for _, c := range s.cursors {
		count, err := c.Ready()
		if err != nil {
			return 0, err
		}
		most = min(most, count)
	}
	return most, nil
}
