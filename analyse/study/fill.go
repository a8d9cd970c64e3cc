package study

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

// begin gives each entry an unknown value for every metric, apart from those in its row of the table of values.
func (s *study) begin(c *comparison.Comparison, metrics []metric) {
	c.Tool = report.Release{Name: "rejudge", Version: analyse.Version()}
	c.Checks, c.Kinds = []string{}, []comparison.Kind{}
	c.Overlaps, c.Curves = []comparison.Overlap{}, []comparison.Curve{}
	s.remarkOnTable()
	for _, e := range s.entries {
		e.Values = make(map[string]comparison.Number, len(metrics))
		for _, m := range metrics {
			e.Values[m.ID] = comparison.Unknown()
		}
		s.takeRow(e)
	}
}

// fill turns the measures into a comparison whose groups are known.
func (s *study) fill(c *comparison.Comparison, metrics []metric) {
	s.begin(c, metrics)
	c.FaultCatalogue = report.Release{Name: catalogue.Name, Version: s.judge.Catalogue.Version}
	c.Rules, c.Budget = s.judge.Selection.Hash(), s.Budget.String()
	for _, kind := range s.kinds() {
		c.Checks = append(c.Checks, kind.ID)
	}
	for _, api := range c.APIs {
		entries := s.byAPI(api)
		runs, f := s.cut(entries)
		for _, e := range runs {
			e.admitFaults(f.limit)
		}
		for _, e := range entries {
			if e.claim != nil {
				s.evaluateClaim(e, entries)
			}
		}
		f.kinds = s.openToAll(entries)
		f.problemKinds = s.problemKinds(runs)
		for _, e := range entries {
			if e.kinds != nil {
				s.countFaults(e, f.kinds)
			}
		}
		curves := newCurves(api, f)
		for _, e := range runs {
			s.evaluate(e, f, metrics, func(id string, g growth) { curves.add(id, e, g) })
		}
		c.Curves = append(c.Curves, curves.finish(metrics, c.Tools)...)
		if overlap, known := s.overlap(api, c.Tools, entries); known {
			c.Overlaps = append(c.Overlaps, overlap)
		}
		s.remark(api, c, entries)
		s.remarkOnCode(entries)
	}
	s.conclude(c, metrics)
	s.totalKinds(c)
	if !c.SideBySide && s.bucketsErrors {
		c.League = league(c)
	}
}

// conclude works out the statistics, once every value is known.
func (s *study) conclude(c *comparison.Comparison, metrics []metric) {
	for _, m := range metrics {
		if s.narrowed {
			m.Title = strings.Replace(m.Title, faultsTitle, narrowedTitle, 1)
		}
		if s.keeps(&m) {
			s.summarise(c, &m)
			c.Metrics = append(c.Metrics, m.Metric)
		}
	}
	for _, e := range s.entries {
		c.Runs = append(c.Runs, e.Run)
	}
	s.remarkOnVersions(c.Tools)
	s.remarkOnTests(c)
	c.Methods, c.Notes = s.methods(c), s.notes.sentences()
}

// keeps drops the code coverage of a study that has none, and keeps out of the tables the kinds that
// nobody found and the areas that nobody has.
func (s *study) keeps(m *metric) bool {
	known := slices.ContainsFunc(s.entries, func(e *entry) bool { return e.Values[m.ID].Known() })
	found := slices.ContainsFunc(s.entries, func(e *entry) bool { return e.Values[m.ID] > 0 })
	base := baseOf(m.ID)
	if !known && slices.Contains(codeCoverage(), base) {
		for _, e := range s.entries {
			delete(e.Values, m.ID)
		}
		return false
	}
	if m.PerKind && !found || base != m.ID && !known {
		m.Minor, m.Focus = true, false
	}
	m.Focus = m.Focus && known
	return true
}
