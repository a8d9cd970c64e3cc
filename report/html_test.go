package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/report"
)

func TestPageInChromium(t *testing.T) {
	b := startBrowser(t)
	const shown = `$$(".finding").filter(f => f.checkVisibility()).map(f => f.querySelector("h3").textContent.slice(9)).join()`
	choose := func(name, option string) string {
		return fmt.Sprintf(`{$(".clear").click(); const s = $("[name=%s]"); s.value = [...s.options].find(o => o.text.includes(%q)).value;
			s.dispatchEvent(new Event("input", {bubbles: true}))}; %s`, name, option, shown)
	}
	b.open(written(t, "html", build(shop(), "0.8.0")))
	b.expect(`$(".verdict").textContent.slice(0, 8)`, `"7 errors"`)
	b.expect(shown, `"5,4,2,3,1"`)
	b.expect(choose("severity", "warning"), `"3,1"`)
	b.expect(choose("kind", "F100"), `"5,4"`)
	b.expect(choose("row", "listPets"), `"2,1"`)
	b.expect(choose("status", "503"), `"2"`)
	b.expect(`$$(".grid button").find(c => c.textContent == "3").click(); `+shown, `"3"`)
	b.expect(`$(".finding[open] .places").textContent`, `"/age: expected an integer"`)
	b.expect(`$$(".link")[1].click(); `+shown, `"4"`)

	b.expect(`$(".clear").click(); $("output").textContent`, `"5 of 5 shown"`)
	b.press("/", "/", 191)
	b.call("Input.insertText", `{"text":"TEAPOT"}`)
	b.expect(shown, `"1"`)
	for range 6 { // past four lists and a button
		b.press("Tab", "", 9)
	}
	b.press("Enter", "\r", 13)
	b.expect(`document.activeElement.parentElement.open`, "true")
	b.expect(`navigator.clipboard.writeText = async text => { window.copied = text }; $(".finding:not([hidden]) .copy").click(); copied`,
		`"curl -i -X GET 'http://localhost:8080/pets'"`)

	const background = `getComputedStyle(document.body).backgroundColor`
	b.call("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":"dark"}]}`)
	b.expect(background, `"rgb(20, 23, 28)"`)
	b.expect(`$("#theme").click(); `+background, `"rgb(246, 247, 249)"`)
	b.expectQuiet()

	b.open(written(t, "html", hostileReport(), build(report.Rows{}, "")))
	b.expect(`$$("details").forEach(d => d.open = true); [window.broken, document.scripts.length, document.images.length, $$(".run").length].join()`, `",1,0,2"`)
	b.expect(`$("h1").textContent.includes("window.broken")`, "true")
	b.expect(choose("standing", "new"), `"1"`)
	b.expectQuiet()
}

// crowded has every write-up that a report can hold, each as long as it can be.
func crowded(filler string) report.Rows {
	rows := report.Rows{RunPath: "runs/a", HasDocument: true}
	long := strings.Repeat(filler, report.MostBodyBytesKept/len(filler))
	for i := range 3000 {
		name := fmt.Sprint("operation", i, long[:150])
		rows.Operations = append(rows.Operations, report.Operation{Name: report.OperationName(name), Method: "POST", Path: "/" + name})
		rows.Attempts = append(rows.Attempts, report.AttemptRow{Operation: name, Status: 500, Count: 1200})
		id := fmt.Sprint("KIND_", i%50)
		rows.Faults = append(rows.Faults, report.FaultRow{ID: id, Operation: name, Class: "5xx", Count: 1200, FirstSeq: int64(i + 1)})
		if i < report.WriteUpsInTotal {
			x := exchange(int64(i+1), "POST", "/"+long[:300], 500, long[:6000])
			x.Request.Body = []byte(long[:i*6])
			rows.Samples = append(rows.Samples, report.Sample{ID: id, Operation: name, Exchange: x, Summary: long[:600], Details: []string{long[:900], long[:900]}})
		}
	}
	return rows
}

func TestSizesAreBounded(t *testing.T) {
	for _, filler := range []string{`"<&'`, "é\x01 "} {
		r := build(crowded(filler), "")
		page := written(t, "html", r)
		if len(page) >= 5_000_000 || strings.Count(page, `class="finding"`) != report.WriteUpsInTotal {
			t.Errorf("%q: the page of %d requests has %d bytes", filler, r.Totals.Requests, len(page))
		}
		if size := len(written(t, "markdown", r)); size >= 1<<20 {
			t.Errorf("%q: the job summary has %d bytes", filler, size)
		}
	}
}
