package analyse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/queries"
)

// Session is SQL over the views of some runs. It derives only what each statement reads.
type Session struct {
	*queries.DB
	judge *Judge
	runs  []*Judged
}

// SQL opens the run's views. The session ends when the run is released or closed.
func (r *Judged) SQL(ctx context.Context) (*Session, error) {
	r.startDB(ctx)
	db, err := r.db()
	return &Session{db, r.judge, []*Judged{r}}, err
}

// A query may hold queryBytesEach for each exchange, since DuckDB cannot spill an exact percentile or a list.
const queryBytesEach = 64

// SQL opens the views over several runs. The caller closes the session, and then the runs.
func (j *Judge) SQL(ctx context.Context, runs []*Judged) (*Session, error) {
	access := queries.Access{OnePass: len(runs) > 1}
	var exchanges int64
	for _, r := range runs {
		own := r.access()
		exchanges += r.Run.Len()
		access.Files, access.Folders = append(access.Files, own.Files...), append(access.Folders, own.Folders...)
	}
	access.Memory = cmp.Or(j.Options.Memory, max(queries.UsualMemory, exchanges*queryBytesEach))
	db, err := queries.Open(ctx, access)
	return &Session{db, j, runs}, err
}

func tierOf(statement queries.Statement) facts.Tier {
	if statement.ReadsTable("exchanges") {
		return facts.TierFor(statement.Reads)
	}
	return facts.Core
}

// findAllFacts checks what is already kept, which is most of the wait before a query over a study.
func findAllFacts(runs []*Judged, tier facts.Tier) {
	var finders errgroup.Group
	finders.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range runs {
		finders.Go(func() error { r.findFacts(tier); return nil })
	}
	_ = finders.Wait()
}

// Prepare derives what a statement reads, and defines the views that it names.
func (s *Session) Prepare(ctx context.Context, statement queries.Statement) error {
	views, err := s.derive(ctx, statement)
	if err != nil {
		return err
	}
	return s.Provide(ctx, views, statement)
}

func (s *Session) derive(ctx context.Context, statement queries.Statement) (*queries.Views, error) {
	needsFacts := statement.ReadsFacts(facts.Columns())
	tier := tierOf(statement)
	if needsFacts {
		findAllFacts(s.runs, tier)
	}
	for _, r := range s.runs {
		var err error
		switch {
		case statement.ReadsVerdicts():
			err = r.judgeAll(ctx, tier)
		case needsFacts || r.maySetAside():
			// Which exchanges are set aside is a fact too.
			err = r.establish(ctx, tier)
		}
		if err == nil && statement.ReadsTable("coverage") {
			err = r.cover(ctx)
		}
		if err == nil && statement.ReadsTable("error_buckets") {
			err = r.bucketErrors(ctx)
		}
		if len(s.runs) > 1 {
			err = errors.Join(err, r.Release())
		}
		if err != nil {
			return nil, err
		}
	}
	return s.judge.views(s.runs), nil
}

// Select runs SQL of our own, and returns its rows. fields points at where each column goes, and the arguments are
// the values of the query's parameters.
func Select[T any](ctx context.Context, s *Session, sql string, fields func(*T) []any, arguments ...any) ([]T, error) {
	statement, err := s.Check(ctx, sql)
	if err != nil {
		return nil, queries.Own(err)
	}
	if err := s.Prepare(ctx, statement); err != nil {
		return nil, err
	}
	rows, err := queries.Collect(ctx, s.DB, statement.SQL, fields, arguments...)
	return rows, queries.Own(err)
}

// Where returns, in rising order, the Seq of each exchange that meets a user's condition. With no
// condition, that is every exchange that is not set aside.
func (r *Judged) Where(ctx context.Context, condition string) ([]int64, error) {
	s, err := r.SQL(ctx)
	if err != nil {
		return nil, err
	}
	if condition == "" {
		condition = "true"
	}
	statement, err := s.Check(ctx, "SELECT seq FROM exchanges WHERE "+condition)
	if err == nil {
		err = s.Prepare(ctx, statement)
	}
	if err != nil {
		return nil, fmt.Errorf("--where: %w", err)
	}
	seqs, err := queries.Values[int64](ctx, s.DB, "SELECT DISTINCT seq FROM ("+statement.SQL+"\n) ORDER BY seq")
	if err != nil {
		return nil, fmt.Errorf("--where: %w", queries.Placed(err))
	}
	return seqs, nil
}

// maySetAside reports whether the traffic to some origins may be in no view.
func (r *Judged) maySetAside() bool {
	return len(r.judge.Options.Origins) > 0 || r.Run.Manifest.Source.Browser && r.DocumentHash != ""
}
