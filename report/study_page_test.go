package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/report/comparison"
)

// wideStudy has more tools than fit a phone or a sheet, and more faults than are shown unfolded.
func wideStudy() *comparison.Comparison {
	c := &comparison.Comparison{APIs: []string{"shop"}, By: []string{"tool"}}
	faults := comparison.Metric{ID: "faults", Title: "Faults", Unit: comparison.Count, Focus: true}
	curve := comparison.Curve{Metric: "faults", API: "shop", Axis: comparison.OverTime, X: []comparison.Number{0, 60}}
	overlap := comparison.Overlap{API: "shop"}
	const tools = 9
	for i := range tools {
		tool, n := fmt.Sprint("a-tool-with-a-long-name-", i), comparison.Number(i)
		c.Tools = append(c.Tools, tool)
		c.Runs = append(c.Runs, comparison.Run{API: "shop", Tool: tool, Path: "shop/" + tool, ToolCrashed: i == 1})
		faults.Cells = append(faults.Cells, comparison.Cell{
			API: "shop", Tool: tool, Runs: 2, Values: []comparison.Number{n, n + 2},
			Mean: n + 1, Median: n + 1, Min: n, Max: n + 2, Rank: tools - n,
		})
		heights := []comparison.Number{0, n + 1}
		curve.Lines = append(curve.Lines, comparison.Line{Tool: tool, Mean: heights, Min: heights, Max: heights})
		overlap.Finders = append(overlap.Finders, comparison.Finder{Tool: tool, Runs: 2})
	}
	for i := range 20 {
		fault := comparison.Fault{Operation: fmt.Sprint("GET /orders/{id}/", i), Code: 100, Title: "A reply of 500"}
		fault.FoundIn = map[string]comparison.Number{}
		fault.OutOf = map[string]int{}
		for _, tool := range c.Tools {
			fault.FoundIn[tool] = comparison.Number(min(i, 1))
			fault.OutOf[tool] = 2
		}
		fault.FoundIn[c.Tools[0]] = 2
		overlap.Faults = append(overlap.Faults, fault)
	}
	c.Metrics = []comparison.Metric{faults}
	c.Curves = []comparison.Curve{curve}
	c.Overlaps = []comparison.Overlap{overlap}
	return c
}

func TestTheStudyPageInABrowser(t *testing.T) {
	var page strings.Builder
	if err := wideStudy().Write(&page, comparison.Options{Format: "html"}); err != nil {
		t.Fatal(err)
	}
	b := startBrowser(t)
	b.open(page.String())
	b.expect(`$$("td mark").map(m => m.textContent).join() == "9 (9; 8–10),2/2, alone"`, "true")
	b.expect(`$("main").textContent.match(/2 \(1 crashed\)|A reply of 500 \(F100\)/g).length`, "21")
	b.expect(`new Set($$("img").map(i => i.alt)).size`, "2")
	b.expect(`$$("figure").map(f => f.querySelectorAll("tbody tr").length)`, "[9,9]")

	const hidden = `$$("td").filter(cell => !cell.checkVisibility()).length > 0`
	const offThePage = `$$("td").filter(cell => cell.getBoundingClientRect().right > innerWidth).length`
	const size = `{"width":%d,"height":800,"deviceScaleFactor":1,"mobile":false}`
	b.expect(hidden, "true")

	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(size, 700))
	b.call("Emulation.setEmulatedMedia", `{"media":"print"}`)
	b.expect(hidden, "false")
	b.expect(offThePage, "0")

	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(size, 390))
	b.call("Emulation.setEmulatedMedia", `{"media":"screen"}`)
	b.expect(`$$("summary").forEach(s => s.click()); `+hidden, "false")
	b.expect(offThePage, "0")
	b.expect(`getComputedStyle($("td.number"), "::before").content.includes("long-name-0")`, "true")
	b.expectQuiet()
}
