package importer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rejudge/rejudge/capture/importer/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

var wfdColumns = []string{"status_code", "path", "method"}

// wfdHeader returns the separator of the Web Fuzzing Dataset's proxy log, which a spreadsheet may
// have changed, and the length of its first line.
func wfdHeader(head []byte) (comma rune, length int) {
	line, length := nextLine(head, 0)
	for _, comma := range ",;" {
		reader := csv.NewReader(bytes.NewReader(line))
		reader.Comma = comma
		if names, err := reader.Read(); err == nil && slices.Equal(names, wfdColumns) {
			return comma, length
		}
	}
	return 0, 0
}

func isWFD(head []byte) bool {
	_, length := wfdHeader(head[:min(len(head), 64)])
	return length > 0
}

func readWFD(s *session, in *stream) error {
	comma, length := wfdHeader(in.peek(headSize))
	if length == 0 {
		return fmt.Errorf("%s does not begin with the columns status_code, path and method", s.file)
	}
	in.take(length)
	s.summary.Source.Creator, s.summary.Source.Incomplete = "Web Fuzzing Dataset", true
	s.summary.Source.Credentials = run.CredentialsRemoved
	s.gap("The log holds only the method, the target and the status, and no request that got no reply.")
	// A request's target cannot hold a line end, so every line is a row.
	return s.readEntries(in, layout{boundary: lineBoundary, short: true, parse: func(b *batch) { parseWFD(b, comma) }})
}

func parseWFD(b *batch, comma rune) {
	reader := csv.NewReader(bytes.NewReader(b.data))
	reader.Comma, reader.ReuseRecord, reader.FieldsPerRecord = comma, true, len(wfdColumns)
	for {
		start := int(reader.InputOffset())
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if _, next := nextLine(b.data, start); err != nil || b.last && next == len(b.data) && row[2] == "" {
			if b.fail(start, "this is not a row of status, path and method"); b.last && next == len(b.data) {
				b.fail(next, cutShort)
			}
			return
		}
		x := b.begin()
		reason := setStatus(x, jsonscan.ParseInt([]byte(row[0]), 0))
		if x.Target, x.Method = row[1], row[2]; x.Method == "" {
			reason = noMethod
		} else if x.Target == "" {
			reason = noURL
		}
		b.settle(start, reason)
	}
}
