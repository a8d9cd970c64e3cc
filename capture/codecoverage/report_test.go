package codecoverage_test

import (
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/codecoverage"
)

const (
	jacocoCSV = "GROUP,CLASS,BRANCH_MISSED,BRANCH_COVERED,LINE_MISSED,LINE_COVERED,METHOD_MISSED,METHOD_COVERED\n" +
		"g,A,1,0,1,1,0,0\ng,\"B, inner\",0,1,0,2,0,1\n"
	jacocoXML = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report name="r"><package name="p"><counter type="LINE" missed="9" covered="0"/></package>
<counter type="BRANCH" missed="1" covered="1"/><counter type="LINE" missed="1" covered="3"/><counter type="METHOD" missed="0" covered="1"/></report>`
	lcov = "TN:\nSF:a.js\nFN:1,4,main\nFNDA:2,main\nBRDA:2,0,0,10\nBRDA:2,0,1,-\nDA:1,1\nDA:2,0\nDA:3,0\nend_of_record\n" +
		"SF:b.js\nDA:1,20,checksum\nend_of_record\nSF:a.js\nDA:2,1\nend_of_record\n"
)

func TestEachFormatGivesTheSameShares(t *testing.T) {
	saved := "\ufeff" + strings.NewReplacer(",", ";", "\n", "\r\n").Replace(jacocoCSV)
	tabs := strings.ReplaceAll(jacocoCSV+",,,,,,,\n", ",", "\t")
	for _, report := range []string{jacocoCSV, saved, tabs, jacocoXML, lcov} {
		got, err := codecoverage.Parse(strings.NewReader(report))
		if want := (codecoverage.Sample{Branch: 0.5, Line: 0.75, Method: 1}); err != nil || got != want {
			t.Errorf("%.30q: got %+v, %v", report, got, err)
		}
	}
}

func TestFunctionsOfOneNameCountApart(t *testing.T) {
	const record = "SF:a.js\nFN:2,get\nFN:9,get\nFNDA:0,get\nFNDA:3,get\nend_of_record\n"
	for _, report := range []string{record, record + record} {
		if got, err := codecoverage.Parse(strings.NewReader(report)); err != nil || got.Method != 0.5 {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestAReportThatIsNotWholeIsRefused(t *testing.T) {
	for report, want := range map[string]string{
		jacocoCSV + "g,C,1":              "line 4",
		jacocoXML[:len(jacocoXML)-5]:     "no whole JaCoCo report",
		lcov[:len(lcov)-10]:              "cut short",
		`<coverage line-rate="0.5"/>`:    "no whole JaCoCo report",
		"mode: set\na.go:1.1,2.2 1 1\n":  "counts no code",
		jacocoCSV + "g,C,1,1,many,1,1,1": `line 4: LINE_MISSED is "many"`,
	} {
		if _, err := codecoverage.Parse(strings.NewReader(report)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", report, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, report := range []string{jacocoCSV, jacocoXML, lcov} {
		f.Add(report)
	}
	f.Fuzz(func(t *testing.T, report string) {
		if s, err := codecoverage.Parse(strings.NewReader(report)); err == nil && (s.Line < 0 || s.Line > 1) {
			t.Errorf("the share of lines is %v", s.Line)
		}
	})
}
