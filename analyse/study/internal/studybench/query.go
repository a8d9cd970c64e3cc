//go:build unix

package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/queries"
)

//go:embed queries.sql
var statements string

const queryRounds = 9

func (b bench) timeQuery(sql string) (time.Duration, error) {
	c, err := b.time("query", sql, b.study(), "--format", "csv")
	return c.wall, err
}

// query takes turns with the straight SQL, because the machine's speed drifts, and gives the median round.
func (b bench) query() error {
	type round struct{ start, ours, straight time.Duration }
	ratio := func(r round) float64 { return (r.ours - r.start).Seconds() / r.straight.Seconds() }
	for lines := range slices.Chunk(strings.Split(strings.TrimSpace(statements), "\n")[1:], 2) {
		// The first try may have to derive something.
		if _, err := b.timeQuery(lines[0]); err != nil {
			return err
		}
		rounds := make([]round, queryRounds)
		for i := range rounds {
			var errs [3]error
			rounds[i].start, errs[0] = b.timeQuery("SELECT 1")
			rounds[i].ours, errs[1] = b.timeQuery(lines[0])
			rounds[i].straight, errs[2] = b.timeStraight(lines[1])
			if err := errors.Join(errs[:]...); err != nil {
				return err
			}
		}
		slices.SortFunc(rounds, func(a, b round) int { return cmp.Compare(ratio(a), ratio(b)) })
		r := rounds[queryRounds/2]
		fmt.Printf("%8.3f s against %8.3f s straight: %.2fx, %.3f s of start-up aside  %s\n", r.ours.Seconds(), r.straight.Seconds(), ratio(r), r.start.Seconds(), lines[0])
	}
	return nil
}

// timeStraight has DuckDB write the result as CSV, as rejudge must.
func (b bench) timeStraight(sql string) (time.Duration, error) {
	segments, _ := filepath.Glob(filepath.Join(b.study(), "*", "*", "*", "segments", "*.parquet"))
	// A run may have the facts of several tiers.
	facts := slices.CompactFunc(b.facts(), func(a, b string) bool { return filepath.Dir(a) == filepath.Dir(b) })
	sql = strings.NewReplacer("{segments}", "read_parquet("+queries.List(segments)+")", "{facts}", "read_parquet("+queries.List(facts)+")").Replace(sql)
	ctx := context.Background()
	db, err := queries.Open(ctx, queries.Access{Files: slices.Concat(segments, facts, []string{os.DevNull}), Memory: 4 << 30})
	if err != nil {
		return 0, err
	}
	began := time.Now()
	err = db.Exec(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT csv, USE_TMP_FILE false)", sql, queries.Literal(os.DevNull)))
	return time.Since(began), errors.Join(err, db.Close())
}
