package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/queries"
)

//go:embed queries.sql
var statements string

// best takes the quickest of a few tries, the first of which may have had to derive something.
func best(try func() (time.Duration, error)) (time.Duration, error) {
	var times []time.Duration
	for range 3 {
		took, err := try()
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return slices.Min(times), nil
}

func (b bench) timeQuery(sql string) (time.Duration, error) {
	return best(func() (time.Duration, error) {
		c, err := b.time("query", sql, b.study(), "--format", "csv")
		return c.wall, err
	})
}

func (b bench) query() error {
	start, err := b.timeQuery("SELECT 1")
	if err != nil {
		return err
	}
	fmt.Printf("query's start-up, with the runs opened: %.3f s\n", start.Seconds())
	for lines := range slices.Chunk(strings.Split(strings.TrimSpace(statements), "\n")[1:], 3) {
		ours, err := b.timeQuery(lines[1])
		if err != nil {
			return err
		}
		files, _ := filepath.Glob(filepath.Join(b.study(), "*", "*", "*", "segments", "*.parquet"))
		if lines[0] == "facts" {
			// A run may have the facts of several tiers.
			files = slices.CompactFunc(b.facts(), func(a, b string) bool { return filepath.Dir(a) == filepath.Dir(b) })
		}
		straight, err := best(func() (time.Duration, error) { return timeStraight(lines[2], files) })
		if err != nil {
			return err
		}
		fmt.Printf("%8.3f s against %8.3f s straight: %.2fx, start-up aside  %s\n", ours.Seconds(), straight.Seconds(), (ours-start).Seconds()/straight.Seconds(), lines[1])
	}
	return nil
}

func timeStraight(sql string, files []string) (time.Duration, error) {
	ctx := context.Background()
	db, err := queries.Open(ctx, queries.Access{Files: files, Memory: 4 << 30})
	if err != nil {
		return 0, err
	}
	began := time.Now()
	err = db.Exec(ctx, strings.Replace(sql, "FROM files", "FROM read_parquet("+queries.List(files)+")", 1))
	return time.Since(began), errors.Join(err, db.Close())
}
