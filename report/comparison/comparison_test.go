package comparison

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const hostile = "=1+1 <script>alert(1)</script> | [a](b) \\input{/x} $_^~%&# \x1b[31m\n\xff\u202e 中é ../.."

// example has two APIs and two tools, with a value missing.
func example(api, tool string) *Comparison {
	apis, tools := []string{api, api + "!"}, []string{tool, "plain"}
	m := Metric{ID: "faults", Title: "Faults", Unit: Count, Focus: true}
	c := &Comparison{APIs: apis, Tools: tools, By: []string{"tool"}, Notes: []string{"Of " + tool + "."}}
	for _, api := range apis {
		m.Cells = append(m.Cells, Cell{api, tool, 3, []Number{1, 2, 6}, 3, 2, 1, 6, 1}, EmptyCell(api, "plain"))
		m.Pairs = append(m.Pairs, Pair{API: api, A: tool, B: "plain", Method: "allEqual", P: Unknown(), Holm: -0.5, TooFew: true})
		c.Runs = append(c.Runs, Run{Path: tool, API: api, Tool: tool, Repetition: tool, Values: map[string]Number{"faults": Unknown()}})
		c.Curves = append(c.Curves, Curve{"faults", api, OverTime, []Number{0, 1}, []Line{{tool, []Number{0, 3}, []Number{0, 1}, []Number{0, 6}}}})
		c.Overlaps = append(c.Overlaps, Overlap{
			API: api, Finders: []Finder{{Tool: tool, Runs: 3}, {Tool: "plain", Runs: 1}}, Groups: []Group{{[]string{tool}, 1}},
			Faults: []Fault{{Operation: "[" + tool, ID: tool, FoundIn: map[string]Number{tool: 2, "plain": Unknown()}}, {Operation: "(x", Code: 100}},
		})
	}
	m.Ranking = &Ranking{APIs: apis, Tools: tools, MeanRanks: []Number{1, 2}, CriticalDifference: 1.39, Nemenyi: []RankPair{{tool, "plain", 1, 0.00001}}}
	m.Overall = &Overall{APIs: apis, Standings: []Standing{{Tool: tool, Mean: 3, Best: 2, BestAlone: 1}}}
	share := Metric{ID: Share2xx, Title: "Share", Unit: Share}
	share.Cells = []Cell{{api, tool, 3, []Number{0.5}, 0.5, 0.5, 0.5, 0.5, 1}}
	c.Kinds = []Kind{{ID: tool, Code: 100, Title: tool, Totals: []KindTotal{{tool, 2.5, 2, 1}, {"plain", 1, 1, 1}}}}
	c.Metrics = []Metric{m, share}
	c.League = &League{Scores: []Score{{tool, -1, 0, Unknown()}}, PerAPI: []Score{{tool, 1, 0, Unknown()}}}
	return c
}

func written(t *testing.T, c *Comparison, o Options) string {
	t.Helper()
	var out strings.Builder
	if err := c.Write(&out, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryFormatShowsTheSameCells(t *testing.T) {
	c := example("shop", "fuzz")
	for format, want := range map[string]string{
		"text":     `Faults +3 \(2; 1–6\) +–\n`,
		"markdown": `\| Faults \| 3 \(2; 1–6\) \| – \|`,
		"latex":    `Faults & 3 \(2; 1\\textendash\{\}6\) & \\textendash\{\} \\\\`,
		"html":     `<td>Faults</td><td [^>]+>3 \(2; 1–6\)</td><td class="number" data-head="plain">–</td>`,
		"json":     `"faults": null`,
		"csv":      `\nshop,fuzz,fuzz,fuzz,false,false,,0\n`,
	} {
		if got := written(t, c, Options{Format: format}); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s lacks %s:\n%s", format, want, got)
		}
	}
	var back Comparison
	if err := json.Unmarshal([]byte(written(t, c, Options{Format: "json"})), &back); err != nil || back.Runs[0].Values["faults"].Known() {
		t.Errorf("null did not come back as unknown: %v", err)
	}
}

func TestHostileLabelsStayText(t *testing.T) {
	c := example(hostile, hostile)
	for format, forbidden := range map[string]string{
		"text": "", "json": "", "html": "<script", "markdown": `<script|[^\\]\[a\]|> \| `, "latex": `\\input|[^\\]\$|中`,
	} {
		got := written(t, c, Options{Format: format})
		if strings.ContainsAny(got, "\x1b\u202e") || strings.Contains(got, "\xff") || forbidden != "" && regexp.MustCompile(forbidden).MatchString(got) {
			t.Errorf("%s lets it through:\n%s", format, got)
		}
	}
	for _, table := range Tables() {
		got := written(t, c, Options{Format: "csv", Table: table})
		rows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
		if err != nil || len(rows) < 2 || regexp.MustCompile(`(?m)(^|,)"?=|\x1b`).MatchString(got) || strings.Contains(got, "'-0.5") {
			t.Errorf("%s: %v\n%s", table, err, got)
		}
	}
}

func TestEveryFormatHasTheTablesOverAllAPIs(t *testing.T) {
	c := example("shop", "fuzz")
	for _, format := range []string{"text", "markdown", "latex", "html"} {
		got := written(t, c, Options{Format: format})
		for _, want := range []string{"50.0 (1)", "2 (1)", "fuzz (F100)", "2.5 (1)", "1 (1 of the 1 with a value)"} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %s:\n%s", format, want, got)
			}
		}
	}
}

func TestLaTeXCompiles(t *testing.T) {
	needLaTeX(t)
	c := example(strings.Repeat(hostile, 40), hostile)
	var letters []rune
	for letter := rune(1); letter < 0x250; letter++ {
		letters = append(letters, letter, ' ')
	}
	c.Notes = append(c.Notes, string(letters))
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "study.tex"), []byte(written(t, c, Options{Format: "latex"})), 0o600); err != nil {
		t.Fatal(err)
	}
	pdfLaTeX(t, dir, "study.tex")
}

func ExampleComparison_Write() {
	_ = example("shop", "fuzz").Write(os.Stdout, Options{Format: "csv", Table: "nemenyi"})
	// Output:
	// metric,a,b,difference,p
	// faults,fuzz,plain,1,1e-05
}
