package importer

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// wfdHeader returns the separator of the Web Fuzzing Dataset's proxy log, which a spreadsheet may
// have changed, and the length of its first line.
func wfdHeader(head []byte) (comma byte, length int) {
	line, length := nextLine(head, 0)
	for _, comma := range []byte(",;") {
		if status, path, method, ok := wfdRow(line, comma); ok && string(status) == "status_code" && string(path) == "path" && string(method) == "method" {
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
	log := wfdLog{session: s, in: in, comma: comma}
	// A request's target cannot hold a line end, so every line is a row.
	data := in.pending
	for in.pending = nil; s.ctx.Err() == nil; s.progress(in.fraction()) {
		more := min(max(batchSize/4, len(data)), longestRow+1-len(data))
		if data = in.extend(data, max(more, 1)); in.ended {
			return log.storeLines(data)
		}
		whole := lineBoundary(data)
		if err := log.storeLines(data[:whole]); err != nil {
			return err
		}
		if data = data[:copy(data, data[whole:])]; len(data) > longestRow {
			return s.damage(in.place(nil), recordTooLong)
		}
	}
	return s.ctx.Err()
}

// longestRow is a variable so that tests can shrink it.
var longestRow = MaxRecord

// wfdLog stores each row as it is read. That costs less than handing so short a row to another core.
type wfdLog struct {
	*session
	in      *stream
	comma   byte
	methods knownTexts
	row     run.Exchange
}

func (l *wfdLog) storeLines(data []byte) error {
	for start, next := 0, 0; start < len(data); start = next {
		var line []byte
		if line, next = nextLine(data, start); len(line) == 0 {
			continue
		}
		status, target, method, ok := wfdRow(line, l.comma)
		if data[next-1] != '\n' && (!ok || line[len(line)-1] != '"' && beginsMethod(method)) {
			return l.damage(l.in.place(data), cutShort)
		} else if !ok {
			return l.damage(l.in.place(data[:start]), "this is not a row of status, path and method")
		}
		reason := setStatus(&l.row, jsonscan.ParseInt(status, 0))
		if len(method) == 0 {
			reason = noMethod
		} else if len(target) == 0 {
			reason = noURL
		}
		if reason != "" {
			l.skip(reason, func() string { return fmt.Sprintf("line %d", l.in.line+countLines(data[:start])+1) })
		} else if err := l.storeRow(l.methods.text(method), target); err != nil {
			return err
		}
	}
	l.in.line, l.in.offset = l.in.line+countLines(data), l.in.offset+int64(len(data))
	return nil
}

// beginsMethod is true of nothing, and of what a cut leaves of a usual method.
func beginsMethod(text []byte) bool {
	return slices.ContainsFunc([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT", "QUERY"}, func(method string) bool {
		return len(text) < len(method) && method[:len(text)] == string(text)
	})
}

func (l *wfdLog) storeRow(method string, target []byte) error {
	if l.masker.Passes(target) {
		l.tally(&l.row)
		return l.writer.AddBare(method, target, l.row.Status)
	}
	return l.store(&run.Exchange{Method: method, Target: string(target), Outcome: run.Answered, Status: l.row.Status})
}

// wfdRow splits a line of CSV without copying it. The rows are so short that encoding/csv would
// take much of the import.
func wfdRow(line []byte, comma byte) (status, path, method []byte, ok bool) {
	// The dataset writes 200,"/pets","GET".
	if last := len(line) - 1; last > 9 && line[3] == comma && line[4] == '"' && line[last] == '"' && max(line[0]-'0', line[1]-'0', line[2]-'0') < 10 {
		end := 5 + bytes.IndexByte(line[5:], '"')
		if end+3 <= last && line[end+1] == comma && line[end+2] == '"' && bytes.IndexByte(line[end+3:last], '"') < 0 {
			return line[:3], line[5:end], line[end+3 : last], true
		}
	}
	if status, line, ok = cutCell(line, comma); !ok || len(line) == 0 || line[0] != comma {
		return nil, nil, nil, false
	}
	if path, line, ok = cutCell(line[1:], comma); !ok || len(line) == 0 || line[0] != comma {
		return nil, nil, nil, false
	}
	method, line, ok = cutCell(line[1:], comma)
	return status, path, method, ok && len(line) == 0
}

func cutCell(line []byte, comma byte) (cell, rest []byte, ok bool) {
	if len(line) == 0 || line[0] != '"' {
		end := 0
		for end < len(line) && line[end] != comma && line[end] != '"' {
			end++
		}
		return line[:end], line[end:], true
	}
	for end, doubled := 1, false; ; end, doubled = end+2, true {
		quote := bytes.IndexByte(line[end:], '"')
		if quote < 0 {
			return nil, nil, false
		}
		if end += quote; end+1 == len(line) || line[end+1] != '"' {
			if cell = line[1:end]; doubled {
				cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
			}
			return cell, line[end+1:], true
		}
	}
}
