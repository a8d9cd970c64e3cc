package unique

import (
	"errors"
	"os"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/table"
)

// IsError reports whether the criteria look at an exchange. A reply that broke off has no message, and the proxies of
// RESTgym and ARAT-RL never log one.
func IsError(x *run.Exchange) bool { return x.Status >= 500 && x.Outcome == run.Answered }

// LacksBody reports whether a reply may have had a body that was not recorded. No criterion can judge such a run.
func LacksBody(x *run.Exchange) bool {
	isEmpty := x.Method == "HEAD" || string(x.Reply.Headers.Get("Content-Length")) == "0"
	return x.Reply.BodyState == run.NotRecorded && !isEmpty
}

// Groups says which group each server error of a run is in, under both criteria. It must be closed.
type Groups struct {
	similar   *Similar
	keyed     Keyed
	members   []member
	lacksBody bool
}

// member is one error. Its groups are numbered from 0, and are noGroup where a criterion does not see it.
type member struct {
	seq         int64
	bucket, key int
}

const noGroup = -1

// NewGroups follows RESTgym's rule for the run's API.
func NewGroups(rule Rule) *Groups {
	g := &Groups{similar: NewSimilar(rule)}
	g.similar.placed = func(at curve.Moment, bucket int) { g.members[at.Request-1].bucket = bucket }
	return g
}

// Add takes the next exchange.
func (g *Groups) Add(x *run.Exchange) error {
	if !IsError(x) {
		return nil
	}
	g.lacksBody = g.lacksBody || LacksBody(x)
	at := curve.Moment{Request: int64(len(g.members) + 1)}
	g.members = append(g.members, member{seq: x.Seq, bucket: noGroup, key: g.keyed.Add(x, at)})
	return g.similar.Add(x.Status, x.Reply.Body, at)
}

func (g *Groups) columns() []table.Column[member] {
	// Go never reads the file back.
	skip := func(*member, int64) {}
	judged := !g.lacksBody
	bucketed := judged && g.similar.Undefined() == nil
	return []table.Column[member]{
		table.Int64("seq", func(m *member) (int64, bool) { return m.seq, true }, skip),
		table.Int64("bucket", func(m *member) (int64, bool) { return int64(m.bucket), bucketed }, skip),
		table.Int64("key", func(m *member) (int64, bool) { return int64(m.key), judged && m.key != noGroup }, skip),
		table.Int32("bodies_recorded", func(*member) (int64, bool) { return 1, judged }, skip),
	}
}

const rowsPerGroup = 1 << 16

// Write puts a row for each error in a Parquet file.
func (g *Groups) Write(path string) (err error) {
	if _, err := g.similar.Finish(); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	w, err := table.NewWriter(file, g.columns(), table.Quick)
	if err != nil {
		return err
	}
	for members := range slices.Chunk(g.members, rowsPerGroup) {
		rows := table.NewGroup(g.columns())
		for i := range members {
			rows.Add(&members[i])
		}
		if err := w.Write(rows); err != nil {
			return err
		}
	}
	return w.Close()
}

// Close deletes what was temporary.
func (g *Groups) Close() error { return g.similar.Close() }
