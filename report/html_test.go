package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/report"
)

// shown lists the exchanges of the findings in view.
const shown = `$$(".finding").filter(f => f.checkVisibility()).map(f => parseInt(f.querySelector("h3").textContent.slice(9))).join()`

// choose picks the option with some text in one of a section's filters, as the only filter.
func choose(section, name, option string) string {
	return fmt.Sprintf(`{$(".%[1]s .clear").click(); const s = $(".%[1]s [name=%s]");
		s.value = [...s.options].find(o => o.text.includes(%q)).value;
		s.dispatchEvent(new Event("input", {bubbles: true}))};`, section, name, option)
}

// navigate does something that changes the address, and waits until the page has followed it.
func (b *browser) navigate(script string) {
	b.t.Helper()
	b.expect(`new Promise(done => { addEventListener("hashchange", () => done(true), {once: true}); `+script+` })`, "true")
}

func TestPageInChromium(t *testing.T) {
	b := startBrowser(t)
	for name, try := range map[string]func(*browser){
		"filters": tryFilters, "links and Back": tryLinks, "operations": tryOperations, "counts": tryCounts,
		"print": tryPrint, "a narrow screen": tryNarrowScreen, "several runs": trySeveralRuns,
	} {
		t.Run(name, func(t *testing.T) {
			b.t = t
			b.open(written(t, "html", build(shop(), "0.8.0")))
			try(b)
			b.expectQuiet()
		})
	}
}

func tryFilters(b *browser) {
	b.expect(`$(".verdict").textContent.slice(0, 21)`, `"5 problems (3 errors)"`)
	b.expect(shown, `"5,4,2,3,1"`)
	b.expect(choose("findings", "severity", "warning")+shown, `"3,1"`)
	b.expect(choose("findings", "kind", "F100")+shown, `"5,4"`)
	b.expect(choose("findings", "operation", "listPets")+shown, `"2,1"`)
	b.expect(choose("findings", "status", "503")+shown, `"2"`)

	for words, want := range map[string]string{"internal SERVER /pets/{id}": `"4"`, "teapot": `"1"`} {
		b.expect(`$(".findings .clear").click(); document.activeElement.blur(); `+shown, `"5,4,2,3,1"`)
		b.press("/", "/", 191)
		b.call("Input.insertText", fmt.Sprintf(`{"text":%q}`, words))
		b.expect(shown, want)
	}
	for range 7 { // past five lists and a button
		b.press("Tab", "", 9)
	}
	b.press("Enter", "\r", 13)
	b.expect(`document.activeElement.parentElement.open`, "true")
	b.expect(`{const at = document.activeElement.getBoundingClientRect();
		document.activeElement.contains(document.elementFromPoint(at.x + 5, at.y + 5))}`, "true")
	b.expect(`navigator.clipboard.writeText = async text => { window.copied = text };
		$(".finding:not([hidden]) .copy").click(); copied.slice(0, 42)`, `"curl -i -X GET 'http://localhost:8080/pets"`)

	const background = `getComputedStyle(document.body).backgroundColor`
	b.call("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":"dark"}]}`)
	b.expect(background, `"rgb(20, 23, 28)"`)
	b.expect(`$("#theme").click(); `+background, `"rgb(246, 247, 249)"`)
}

func tryLinks(b *browser) {
	const kind = `$(".findings [name=kind]").value`
	b.navigate(`$$(".grid a").find(a => a.textContent == "3").click()`)
	b.expect(`location.hash`, `"#run1-findings?kind=F200&operation=getPet"`)
	b.expect(`$(".finding[open] .places").textContent`, `"/age: expected an integer"`)
	b.navigate(`$(".finding[open] h3 a").click()`)
	b.expect(`$(".problem:target").open && $(".problem:target").id`, fmt.Sprintf("%q", hashOf(offSchema, "getPet")))
	b.expect(kind+"+"+shown, `"5,4,2,3,1"`)
	b.navigate(`history.back()`)
	b.expect(kind+"+"+shown, `"F2003"`)

	b.expect(choose("findings", "kind", "F100")+`location.hash`, `"#run1-findings?kind=F100"`)
	b.reload()
	b.expect(kind+"+"+shown, `"F1005,4"`)
	b.navigate(`$(".finding summary a").click()`)
	b.reload()
	b.expect(`$$(".finding[open]").map(f => f.id).join()`, fmt.Sprintf(`"%s-5"`, hashOf(status500, "")))
	b.navigate(`location.hash = "run1-findings?kind=F999"`)
	b.expect(shown, `""`)
}

func tryOperations(b *browser) {
	const listed = `$$(".operations .item").filter(o => o.checkVisibility()).map(o => o.textContent.split(" ")[0]).join()`
	b.expect(`$("tr[data-operation=listPets]").cells[2].textContent`, `"1,000,000 \u00d7 418 2 \u00d7 503 never succeeded"`)
	b.expect(choose("operations", "traits", "never succeeded")+listed, `"listPets,(no"`)
	b.expect(choose("operations", "traits", "never called")+listed, `"deletePet"`)
	b.expect(`$(".uncalled h3").textContent + location.hash`, `"Never called: 1 operation#run1-operations?traits=neverCalled"`)
	b.expect(`["getPet (5)", "No reply in time"].every(text => $("#run1-remarks").textContent.includes(text))`, "true")
}

func tryCounts(b *browser) {
	b.expect(`$$("rect.c5xx").every(bar => bar.getBoundingClientRect().height >= 2) && $$("rect.c5xx").length`, "2")
	b.expect(`$(".chart figcaption").textContent + " " + $(".axis.y span").textContent`, `"All requests 4xx 5xx 1,000,000"`)
	b.expect(`$$(".timeline tr").length`, "4")
	b.navigate(`$$(".grid a").find(a => a.textContent == "1,000,000").click()`)
	b.expect(`$(".findings output").textContent`, `"1 example of 1,000,000"`)

	rows := shop()
	rows.Samples = rows.Samples[1:]
	b.open(written(b.t, "html", build(rows, "")))
	b.navigate(`$$(".grid a").find(a => a.textContent == "1,000,000").click()`)
	b.expect(`$(".unsampled").checkVisibility() && $(".unsampled code").textContent`, `"rejudge explain runs/a 1"`)
}

// long has many operations and a long request.
func long() *report.Report {
	rows := shop()
	for i := range 200 {
		name := fmt.Sprint("anOperationWithAVeryLongNameThatHasNoPlaceToBreakAnywhereInIt", i)
		rows.Operations = append(rows.Operations, report.Operation{Name: report.OperationName(name), Method: "GET", Path: "/" + name})
		if i%2 == 0 {
			rows.Attempts = append(rows.Attempts, report.AttemptRow{Operation: name, Status: 200, Count: 1})
		}
	}
	rows.Samples[3].Exchange.Request.Body = []byte(strings.Repeat("a long line of a request\n", 200))
	return build(rows, "")
}

func tryPrint(b *browser) {
	b.open(written(b.t, "html", long()))
	b.expect(`$$(".finding").forEach(f => f.open = true);
		addEventListener("beforeprint", () => window.folded = document.querySelectorAll(".problem:not([open]), .uncalled:not([open])").length)`, "")
	b.call("Page.printToPDF", `{"pageRanges":"1"}`)
	b.expect(`[folded, $(".uncalled").open].join()`, `"0,false"`)
	b.call("Emulation.setEmulatedMedia", `{"media":"print"}`)
	defer b.call("Emulation.setEmulatedMedia", `{"media":""}`)
	b.expect(`$$("main *").filter(e => getComputedStyle(e).overflowY != "visible" && e.scrollHeight > e.clientHeight + 1).length`, "0")
}

func tryNarrowScreen(b *browser) {
	b.call("Emulation.setDeviceMetricsOverride", `{"width":390,"height":800,"deviceScaleFactor":1,"mobile":false}`)
	defer b.call("Emulation.clearDeviceMetricsOverride", `{}`)
	b.open(written(b.t, "html", long()))
	b.expect(`$$("details").forEach(d => d.open = true); document.documentElement.scrollWidth <= 390`, "true")
	b.expect(`$$(".grid th, .grid td, .grid a, .problem td").every(e => e.getBoundingClientRect().right <= 390)`, "true")
}

func trySeveralRuns(b *browser) {
	b.open(written(b.t, "html", build(report.Rows{RunPath: "empty"}, ""), hostileReport()))
	b.expect(`$$("details").forEach(d => d.open = true);
		[window.broken, document.scripts.length, document.images.length, $$(".run").length].join()`, `",1,0,2"`)
	b.navigate(`$$(".index a")[1].click()`)
	b.expect(`$(".run:target h1").textContent.includes("window.broken")`, "true")
	b.expect(choose("findings", "standing", "new")+shown, `"1"`)
	b.expect(`$$("a").every(a => document.getElementById(a.hash.slice(1).split("?")[0]))`, "true")
}

func TestBodiesAreWholeWhileThePageHasRoom(t *testing.T) {
	rows := shop()
	rows.Samples[0].Exchange.Reply.Body = []byte(strings.Repeat(`{"a":"b"},`, 20_000) + "the very end")
	if !strings.Contains(written(t, "html", build(rows, "")), "the very end") {
		t.Error("a body of 200 KB was cut")
	}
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
		if len(page) >= 5_000_000 || strings.Count(page, `class="finding item"`) != report.WriteUpsInTotal {
			t.Errorf("%q: the page of %d requests has %d bytes", filler, r.Totals.Requests, len(page))
		}
		if size := len(written(t, "markdown", r)); size >= 1<<20 {
			t.Errorf("%q: the job summary has %d bytes", filler, size)
		}
	}
}
