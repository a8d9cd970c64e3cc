package importer

import (
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rejudge/rejudge/capture/run"
)

// ReportAttachment names the RESTest report that lay beside an imported run.sqlite. The run keeps it
// without its findings, and of its settings only checks.*, because the rest can quote credentials.
const ReportAttachment = "report.json"

// restestLayout is the newest PRAGMA user_version that is known.
const restestLayout = 1

func readRESTest(s *session, in *stream) error {
	db, err := s.openDatabase(in)
	if err != nil {
		return err
	}
	s.summary.Source.Creator = "RESTest"
	layout, err := db.all("restest_layout.sql")
	if err != nil {
		return s.databaseDamage("its first pages", err)
	}
	// A newer layout that keeps the document column reads as before, and one that does not fails below.
	if version := layout[0].number(0); version > restestLayout {
		s.gap(fmt.Sprintf("The file is in RESTest's layout %.0f; whatever was added since layout %d is not read.",
			version, restestLayout))
	}
	if err := s.attachBeside(in, ReportAttachment, s.countsOfReport); err != nil {
		return err
	}
	return s.readRows(db, "restest.sql", false, func(b *batch, r row) string {
		b.json.Reset([]byte(r.text(1)))
		reason := readInteraction(b, b.begin())
		if !b.json.AtEnd() || !b.json.OK() {
			return "a document that is not JSON"
		}
		return reason
	})
}

func (s *session) countsOfReport(data []byte) []byte {
	var report map[string]json.RawMessage
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || json.Unmarshal(data, &report) != nil || report["totals"] == nil {
		s.gap("The report.json beside it is not a whole RESTest report, so the recorded counts are unknown.")
		return nil
	}
	s.writer.CutShort = s.writer.CutShort || string(report["cutShort"]) == "true"
	report["findings"] = json.RawMessage("[]")
	var settings []struct {
		Key    string `json:"key"`
		Value  string `json:"value"`
		Source string `json:"source"`
	}
	if json.Unmarshal(report["settings"], &settings) == nil {
		checks := settings[:0]
		for _, setting := range settings {
			if strings.HasPrefix(setting.Key, "checks.") {
				checks = append(checks, setting)
			}
		}
		report["settings"], _ = json.Marshal(checks)
	} else {
		delete(report, "settings")
	}
	if api := report["api"]; api != nil {
		if masked := s.masker.Text(string(api)); json.Valid([]byte(masked)) {
			report["api"] = json.RawMessage(masked)
		} else {
			delete(report, "api")
		}
	}
	counts, _ := json.Marshal(report)
	return counts
}

// readRESTestFindings stores the exchanges that a report.json quotes.
func readRESTestFindings(s *session, in *stream) error {
	o, listed := outline{session: s, in: in}, false
	source := &s.summary.Source
	source.Creator, source.Incomplete, source.Excerpt = "RESTest", true, true
	s.gap("A report quotes only a sample of the faulty exchanges, so these are not the run's counts.")
	// An exchange with two faults is quoted twice. RESTest writes at most a thousand.
	seen := map[string]bool{}
	store := func(e *entry) error {
		if seen[e.SourceID] && e.SourceID != "" {
			s.skip("quoted already", func() string { return fmt.Sprint("finding ", s.summary.Stored+s.summary.Source.Skipped) })
			return nil
		}
		seen[e.SourceID] = true
		return s.store(&e.Exchange)
	}
	o.members(func(key string) {
		if key != "findings" || !o.atList() {
			o.skip()
			return
		}
		listed = true
		o.entries("finding", func(b *batch, x *run.Exchange) string {
			reason := noRequest
			b.json.Find(func() { reason = readInteraction(b, x) }, "interaction")
			return reason
		}, store)
	})
	if o.err == nil && !listed {
		return fmt.Errorf("%s is not a RESTest report: it has no list of findings", s.file)
	}
	return o.finish()
}
