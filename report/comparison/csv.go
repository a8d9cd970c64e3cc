package comparison

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// sheet is one CSV table. Its rows go to a function that takes the cells that are text, and then the numbers.
type sheet struct {
	name, head string
	rows       func(c *Comparison, row rowWriter)
}

type rowWriter func(texts []string, numbers ...Number)

func sheets() []sheet {
	return []sheet{
		{"runs", "api,tool,repetition,path,own_claim,tool_crashed", runRows},
		{"summary", "metric,api,tool,runs,runs_with_value,mean,median,min,max,rank", summaryRows},
		{"tests", "metric,api,a,b,method,effect,too_few_repetitions,higher,runs_a,runs_b,u,a12,p,p_holm,p_bonferroni,p_benjamini_hochberg", testRows},
		{"ranks", "metric,tool,too_few_apis,apis,mean_rank,chi_squared,degrees_of_freedom,p,critical_difference", rankRows},
		{"nemenyi", "metric,a,b,difference,p", nemenyiRows},
		{"faults", "api,operation,id,tool,code,found_in,runs", faultRows},
		{"curves", "metric,api,tool,axis,x,mean,min,max", curveRows},
		{"league", "reading,tool,fault_detection,effectiveness,efficiency", leagueRows},
		{"share2xx", "api,tool,runs,runs_with_value,mean,median,min,max,rank", shareRows},
		{"best", "metric,tool,apis,best,best_alone,mean", bestRows},
		{"kinds", "id,title,tool,code,operations,apis_found,apis_with_value", kindRows},
	}
}

// Tables lists what a CSV file can hold.
func Tables() (names []string) {
	for _, s := range sheets() {
		names = append(names, s.name)
	}
	return names
}

func writeCSV(w *bufio.Writer, c *Comparison, o Options) error {
	s, out := sheets()[max(0, slices.Index(Tables(), o.Table))], csv.NewWriter(w)
	row := func(texts []string, numbers ...Number) {
		var cells []string
		for _, text := range texts {
			cells = append(cells, escape.CSV(text))
		}
		for _, n := range numbers {
			cells = append(cells, n.String())
		}
		_ = out.Write(cells)
	}
	head := strings.Split(s.head, ",")
	if s.name == "runs" {
		for _, m := range c.Metrics {
			head = append(head, m.ID)
		}
	}
	row(head)
	s.rows(c, row)
	out.Flush()
	return out.Error()
}

func runRows(c *Comparison, row rowWriter) {
	for _, r := range c.Runs {
		var values []Number
		for _, m := range c.Metrics {
			values = append(values, r.Values[m.ID])
		}
		ownClaim, crashed := strconv.FormatBool(r.OwnClaim), strconv.FormatBool(r.ToolCrashed)
		row([]string{r.API, r.Tool, r.Repetition, r.Path, ownClaim, crashed}, values...)
	}
}

func summaryRows(c *Comparison, row rowWriter) {
	for _, m := range c.Metrics {
		for _, cell := range m.Cells {
			row([]string{m.ID, cell.API, cell.Tool}, cell.numbers()...)
		}
	}
}

func (c Cell) numbers() []Number {
	return []Number{Number(c.Runs), Number(len(c.Values)), c.Mean, c.Median, c.Min, c.Max, c.Rank}
}

func shareRows(c *Comparison, row rowWriter) {
	if m := c.Metric(Share2xx); m != nil {
		for _, cell := range m.Cells {
			row([]string{cell.API, cell.Tool}, cell.numbers()...)
		}
	}
}

func bestRows(c *Comparison, row rowWriter) {
	for _, m := range c.Metrics {
		if m.Overall == nil {
			continue
		}
		for _, s := range m.Overall.Standings {
			row([]string{m.ID, s.Tool}, Number(len(m.Overall.APIs)), Number(s.Best), Number(s.BestAlone), s.Mean)
		}
	}
}

func kindRows(c *Comparison, row rowWriter) {
	for _, kind := range c.Kinds {
		for _, total := range kind.Totals {
			row([]string{kind.ID, kind.Title, total.Tool},
				codeNumber(kind.Code), total.Operations, Number(total.APIsFound), Number(total.APIsWithValue))
		}
	}
}

// codeNumber is unknown for a kind that the catalogue has no code for.
func codeNumber(code report.Code) Number {
	if code == 0 {
		return Unknown()
	}
	return Number(code)
}

func testRows(c *Comparison, row rowWriter) {
	for _, m := range c.Metrics {
		for _, p := range m.Pairs {
			row([]string{m.ID, p.API, p.A, p.B, p.Method, p.Effect, strconv.FormatBool(p.TooFew), p.Higher},
				Number(p.RunsA), Number(p.RunsB), p.U, p.A12, p.P, p.Holm, p.Bonferroni, p.BenjaminiHochberg)
		}
	}
}

func rankRows(c *Comparison, row rowWriter) {
	for _, m := range c.Metrics {
		if r := m.Ranking; r != nil {
			for i, tool := range r.Tools {
				row([]string{m.ID, tool, strconv.FormatBool(r.TooFew)}, Number(len(r.APIs)), r.MeanRanks[i], r.ChiSquared, Number(r.Freedom), r.P, r.CriticalDifference)
			}
		}
	}
}

func nemenyiRows(c *Comparison, row rowWriter) {
	for _, m := range c.Metrics {
		if m.Ranking != nil {
			for _, p := range m.Ranking.Nemenyi {
				row([]string{m.ID, p.A, p.B}, p.Difference, p.P)
			}
		}
	}
}

func faultRows(c *Comparison, row rowWriter) {
	for _, o := range c.Overlaps {
		for _, f := range o.Faults {
			code := codeNumber(f.Code)
			for _, finder := range o.Finders {
				row([]string{o.API, f.Operation, f.ID, finder.Tool}, code, f.FoundIn[finder.Tool], Number(f.OutOf[finder.Tool]))
			}
		}
	}
}

func curveRows(c *Comparison, row rowWriter) {
	for _, curve := range c.Curves {
		for _, l := range curve.Lines {
			for i, x := range curve.X {
				row([]string{curve.Metric, curve.API, l.Tool, curve.Axis}, x, l.Mean[i], l.Min[i], l.Max[i])
			}
		}
	}
}

func leagueRows(c *Comparison, row rowWriter) {
	if c.League == nil {
		return
	}
	for i, scores := range [][]Score{c.League.Scores, c.League.PerAPI} {
		for _, s := range scores {
			row([]string{[]string{"averaged first", "per API first"}[i], s.Tool}, s.FaultDetection, s.Effectiveness, s.Efficiency)
		}
	}
}
