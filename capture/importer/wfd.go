package importer

import (
	"fmt"
	"strings"

	"github.com/rejudge/rejudge/capture/importer/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// wfdHeader returns the separator of the Web Fuzzing Dataset's proxy log, which a spreadsheet may
// have changed, and the length of its first line.
func wfdHeader(head []byte) (comma byte, length int) {
	line, length := nextLine(head, 0)
	for _, comma := range []byte(",;") {
		if names, ok := wfdRow(string(line), comma); ok && names == [...]string{"status_code", "path", "method"} {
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

func parseWFD(b *batch, comma byte) {
	text := string(b.data)
	for start, next := 0, 0; start < len(text); start = next {
		var line []byte
		if line, next = nextLine(b.data, start); len(line) == 0 {
			continue
		}
		row, ok := wfdRow(text[start:][:len(line)], comma)
		if cut := b.last && next == len(text); cut && (!ok || row[2] == "") {
			b.fail(next, cutShort)
			return
		} else if !ok {
			b.fail(start, "this is not a row of status, path and method")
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

// wfdRow splits a line of CSV without copying it. The rows are so short that encoding/csv would
// take a fifth of the import.
func wfdRow(line string, comma byte) (row [3]string, ok bool) {
	for i := range row {
		if i > 0 {
			if line == "" || line[0] != comma {
				return row, false
			}
			line = line[1:]
		}
		if row[i], line, ok = cutCell(line, comma); !ok {
			return row, false
		}
	}
	return row, line == ""
}

func cutCell(line string, comma byte) (cell, rest string, ok bool) {
	if !strings.HasPrefix(line, `"`) {
		end := 0
		for end < len(line) && line[end] != comma && line[end] != '"' {
			end++
		}
		return line[:end], line[end:], true
	}
	for end, doubled := 1, false; ; end, doubled = end+2, true {
		quote := strings.IndexByte(line[end:], '"')
		if quote < 0 {
			return "", "", false
		}
		if end += quote; !strings.HasPrefix(line[end:], `""`) {
			if cell = line[1:end]; doubled {
				cell = strings.ReplaceAll(cell, `""`, `"`)
			}
			return cell, line[end+1:], true
		}
	}
}
