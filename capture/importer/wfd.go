package importer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

var wfdColumns = []string{"status_code", "path", "method"}

func wfdReader(text []byte, comma rune) *csv.Reader {
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comma = comma
	rows.FieldsPerRecord = len(wfdColumns)
	rows.ReuseRecord = true
	return rows
}

// wfdHeader returns the separator of the Web Fuzzing Dataset's proxy log, which a spreadsheet may
// have changed, and the length of its first line. The length is 0 for any other file.
func wfdHeader(head []byte) (comma rune, length int) {
	line, length := nextLine(head, 0)
	for _, comma := range ",;" {
		names, err := wfdReader(line, comma).Read()
		if err == nil && slices.Equal(names, wfdColumns) {
			return comma, length
		}
	}
	return 0, 0
}

func isWFD(head []byte) bool {
	_, length := wfdHeader(head)
	return length > 0
}

func readWFD(s *session, in *stream) error {
	comma, length := wfdHeader(in.peek(headSize))
	if length == 0 {
		return fmt.Errorf("%s does not begin with the columns status_code, path and method", s.file)
	}
	in.take(length)
	source := &s.summary.Source
	source.Creator = "Web Fuzzing Dataset"
	source.Incomplete = true
	source.Credentials = run.CredentialsRemoved
	s.gap("The log holds only the method, the target and the status, and no request that got no reply.")
	// A request's target cannot hold a line end, so every line is a row.
	return s.readEntries(in, layout{boundary: lineBoundary, parse: func(b *batch) { parseWFD(b, comma) }})
}

func parseWFD(b *batch, comma rune) {
	rows := wfdReader(b.data, comma)
	for {
		start := int(rows.InputOffset())
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		end := int(rows.InputOffset())
		line := bytes.TrimLeft(b.data[start:end], "\r\n")
		start = end - len(line)
		lineEnds := countLines(line)
		if lineEnds == 0 && (err != nil || endsInCutMethod(line, row[2])) {
			b.fail(end, cutShort)
			return
		}
		if err != nil || bytes.Contains(bytes.TrimRight(line, "\n"), []byte("\n")) {
			b.fail(start, "this is not a row of status, path and method")
			return
		}
		b.settle(start, readWFDRow(b.begin(), row))
	}
}

func readWFDRow(x *run.Exchange, row []string) string {
	x.Target, x.Method = row[1], row[2]
	switch {
	case x.Method == "":
		return noMethod
	case x.Target == "":
		return noURL
	}
	return setStatus(x, jsonscan.ParseInt([]byte(row[0]), 0))
}

var usualMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT", "QUERY"}

// endsInCutMethod reports whether a last line, such as 500,/a,DEL, breaks off inside its method.
func endsInCutMethod(line []byte, method string) bool {
	if bytes.HasSuffix(line, []byte(`"`)) {
		return false
	}
	return slices.ContainsFunc(usualMethods, func(whole string) bool {
		return whole != method && strings.HasPrefix(whole, method)
	})
}
