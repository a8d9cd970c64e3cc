package proof

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/report"
)

//go:embed sql/*.sql
var sqlFiles embed.FS

// selectRows runs one of the package's queries over a run.
func selectRows[T any](ctx context.Context, r *analyse.Judged, name string, fields func(*T) []any) ([]T, error) {
	text, err := sqlFiles.ReadFile("sql/" + name + ".sql")
	if err != nil {
		return nil, err
	}
	s, err := r.SQL(ctx)
	if err != nil {
		return nil, err
	}
	return analyse.Select(ctx, s, string(text), fields)
}

// finding is one row of the view findings, with what its rule counts as a fix.
type finding struct {
	seq                int64
	id, problem, cause string
	// route is the operation, or else the method and path.
	operation, route, template string
	status                     int
	evidence                   seqList
	fix                        report.Fix
}

// exchanges lists the one charged, then those that prove it.
func (f finding) exchanges() []int64 { return append([]int64{f.seq}, f.evidence...) }

// failed is true of a request that made the server fail, or got no reply.
func (f finding) failed() bool { return f.status == 0 || f.status >= 500 }

// seqList is a list of Seq, which crosses from SQL as JSON.
type seqList []int64

func (l *seqList) Scan(column any) error {
	text, isText := column.(string)
	if !isText {
		return fmt.Errorf("a list of exchanges came as %T", column)
	}
	return json.Unmarshal([]byte(text), (*[]int64)(l))
}

// charge is an exchange and the id of a rule or a problem.
type charge struct {
	seq int64
	id  string
}

func findingsOf(ctx context.Context, r *analyse.Judged) ([]finding, error) {
	found, err := selectRows(ctx, r, "findings", func(f *finding) []any {
		return []any{&f.seq, &f.id, &f.problem, &f.cause, &f.operation, &f.route, &f.template, &f.status, &f.evidence}
	})
	fixes := map[string]report.Fix{}
	for _, rule := range r.Judge().Selection.Chosen {
		fixes[rule.ID] = rule.Fix()
	}
	for i := range found {
		found[i].fix = fixes[found[i].id]
	}
	return found, err
}

// findingsIn judges a run that a replay has made.
func findingsIn(ctx context.Context, j *analyse.Judge, dir string) (found []finding, unchecked []charge, err error) {
	r, err := j.OpenReplay(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	found, err = findingsOf(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	unchecked, err = selectRows(ctx, r, "unchecked", func(c *charge) []any { return []any{&c.seq, &c.id} })
	return found, unchecked, err
}
