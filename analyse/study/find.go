package study

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
)

// find lists the study's entries, with the labels and documents that can be known without judging them.
func (s *study) find(ctx context.Context, patterns []string, from *catalogue.Catalogue) error {
	finding := discover.Options{Layout: s.Layout, Comparing: true, Report: subjectOfReport}
	inputs, err := discover.Find(ctx, patterns, finding)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		for _, note := range in.Notes {
			s.notes.add(note.Text, note.Path)
		}
		in.Notes = nil
		if err := s.enter(in, from); err != nil {
			return err
		}
	}
	switch len(s.entries) {
	case 0, 1:
		return fmt.Errorf("%s is a single run, and a comparison takes two or more; `rejudge analyse` reports on one",
			inputs[0].Path)
	case 2:
		// Two runs stand side by side, whatever their labels.
		return nil
	}
	return discover.CheckLabels(inputs)
}

// subjectOfReport names no tool for a report that cannot be read, which is refused later. Nor does it for
// one of ours, since that is about another tool's traffic.
func subjectOfReport(path string) (about discover.Subject, isReport bool) {
	if !migrate.IsReport(path) {
		return about, false
	}
	reports, _ := migrate.Read(path, nil)
	if len(reports) == 0 {
		return about, true
	}
	about.Labels = reports[0].Labels
	if len(reports) == 1 && !reports[0].IsOurs() {
		about.Tool = reports[0].Tool.Name
	}
	return about, true
}

func (s *study) enter(in discover.Input, from *catalogue.Catalogue) error {
	e := &entry{input: in, labels: map[string]string{}}
	e.Path = in.Path
	maps.Copy(e.labels, in.Labels)
	switch {
	case in.Report:
		var err error
		if e.identity, err = identityOfReport(in.Path); err != nil {
			return err
		}
		return s.enterClaims(e, from)
	case in.Recording:
		maps.Copy(e.labels, discover.NamedLabels(in.Path))
	default:
		r, err := run.Open(in.Path)
		if err != nil {
			return err
		}
		maps.Copy(e.labels, r.Manifest.Labels)
		e.ownDocument = r.DocumentHash()
		if s.Judging.Spec == "" && s.Specs[e.labels["api"]] == "" {
			e.Document = e.ownDocument
		}
		if err := r.Close(); err != nil {
			return err
		}
	}
	s.entries = append(s.entries, e)
	return nil
}

// byAPI divides entries among the APIs, keeping their order.
func (s *study) byAPI(api string) []*entry {
	return slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.API != api })
}
