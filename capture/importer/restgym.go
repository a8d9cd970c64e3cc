package importer

import (
	"database/sql/driver"
	"os"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/capture/run"
)

func readRESTgym(s *session, in *stream) error {
	db, err := s.openDatabase(in)
	if err != nil {
		return err
	}
	s.summary.Source.Creator, s.summary.Source.Incomplete = "RESTgym", true
	s.gap("RESTgym leaves out requests with no reply, exchanges that are not UTF-8, and up to 99 at the end.",
		"It times the start of a reply, not its end, and does not record the scheme.")
	if err := s.attachCoverage(in, db); err != nil {
		return err
	}
	if err := s.attachBeside(in, "time-budget.txt", slices.Clone); err != nil {
		return err
	}
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(in.origin), name))
		return err == nil
	}
	s.writer.CutShort = in.origin != Stdin && exists("started.txt") && !exists("completed.txt")
	return s.readRows(db, "restgym.sql", readRESTgymRow)
}

func readRESTgymRow(b *batch, row []driver.Value) string {
	x := b.begin()
	x.SentAt = epochTime(cellNumber(row[1]))
	setEnd(x, epochTime(cellNumber(row[2])))
	if x.Method, x.Target = b.text(cellBytes(row[4])), string(cellBytes(row[5])); x.Method == "" {
		return noMethod
	}
	if x.Target == "" {
		return noURL
	}
	for i, m := range [...]*run.Message{&x.Request, &x.Reply} {
		headers, body := row[6+2*i], row[7+2*i]
		if headers != nil {
			m.Headers, m.HeadersState = cellBytes(headers), run.Whole
		}
		if body == nil {
			continue
		}
		f := framingOf(m.Headers)
		// The proxy stores no bytes for a body that it streamed.
		if f.setDecoded(m, cellBytes(body)); len(m.Body) == 0 && f.plainLength() > 0 && (i == 0 || x.Method != "HEAD" && cellNumber(row[3]) != 304) {
			m.BodyState, m.FullLength = run.NotRecorded, f.length
		}
	}
	b.setOriginFromHost(x)
	return setStatus(x, int64(cellNumber(row[3])))
}
