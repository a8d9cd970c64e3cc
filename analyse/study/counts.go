package study

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

var (
	//go:embed answered.sql
	answeredSQL string
	//go:embed messages.sql
	messagesSQL string
	//go:embed faults.sql
	faultsSQL string
)

// counts is what a study takes from the queries that also make a run's report. Exchanges go by Seq here, and
// operations by name.
type counts struct {
	start    time.Time
	length   time.Duration
	replies  report.ByClass
	answered []firstAnswer
	messages []sighting
	findings []firstFinding
}

// sighting is the first exchange that showed something, and the earliest time at which one was sent.
type sighting struct{ seq, micros int64 }

// firstAnswer is when an operation first answered 2xx, 500 or 5xx, or gave no reply.
type firstAnswer struct {
	operation, answer string
	sighting
}

func (s *study) count(ctx context.Context, r *analyse.Judged) (c *counts, err error) {
	s.judging <- struct{}{}
	defer func() { err = errors.Join(err, r.Release()); <-s.judging }()
	w, err := r.Workspace(ctx, facts.Usual)
	if err != nil {
		return nil, err
	}
	c = &counts{}
	c.findings, err = queries.Read(ctx, w, faultsSQL, func(f *firstFinding) []any {
		return []any{&f.operation, &f.path, &f.id, &f.problem, &f.seq, &f.micros}
	})
	if err != nil {
		return nil, err
	}
	c.answered, err = queries.Read(ctx, w, answeredSQL, func(a *firstAnswer) []any {
		return []any{&a.operation, &a.answer, &a.seq, &a.micros}
	})
	if err != nil {
		return nil, err
	}
	c.messages, err = queries.Read(ctx, w, messagesSQL, func(m *sighting) []any {
		return []any{&m.seq, &m.micros}
	})
	if err != nil {
		return nil, err
	}
	if c.replies, err = analyse.RepliesByClass(ctx, w); err != nil {
		return nil, err
	}
	c.start, c.length, err = analyse.Length(ctx, w)
	return c, err
}
