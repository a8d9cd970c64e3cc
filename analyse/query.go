package analyse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/internal/result"
	"github.com/rejudge/rejudge/queries"
)

// Query is a user's question.
type Query struct {
	SQL string
	// Arguments give a value to each $name.
	Arguments map[string]string
	// Format is table, csv, json or parquet.
	Format string
}

// Schema describes every view.
func Schema() []queries.View { return queries.Schema(facts.Columns()) }

// Query answers a query over some runs, and writes the rows as they come.
func (j *Judge) Query(ctx context.Context, inputs []Input, q Query, w io.Writer) error {
	encoding, known := map[string]queries.Encoding{"table": queries.CSV, "csv": queries.CSV, "json": queries.JSON, "parquet": queries.Parquet}[q.Format]
	if !known {
		return fmt.Errorf("there is no format %q: use table, csv, json or parquet", q.Format)
	}
	return j.withSession(ctx, inputs, func(s *Session) error {
		statement, err := s.Check(ctx, q.SQL)
		if err == nil {
			err = s.prepareClean(ctx, statement)
		}
		if err != nil {
			return err
		}
		return s.Stream(ctx, statement, q.Arguments, encoding, func(columns []queries.Column, encoded io.Reader) error {
			return writeResult(w, q.Format, columns, encoded)
		})
	})
}

func writeResult(w io.Writer, format string, columns []queries.Column, encoded io.Reader) error {
	numeric := regexp.MustCompile(`^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$`)
	rows := result.Rows{Null: queries.Null, CSV: encoded}
	for _, c := range columns {
		rows.Names, rows.Numeric = append(rows.Names, c.Name), append(rows.Numeric, numeric.MatchString(c.Type))
	}
	switch format {
	case "table":
		return rows.WriteTable(w)
	case "csv":
		return rows.WriteCSV(w)
	case "json":
		return result.WriteJSON(w, encoded)
	}
	_, err := io.Copy(w, encoded)
	return err
}

// ViewsScript derives everything about some runs, and returns SQL that opens their views in any DuckDB.
func (j *Judge) ViewsScript(ctx context.Context, inputs []Input) (script string, err error) {
	for _, in := range inputs {
		if in.Recording {
			return "", fmt.Errorf("%s is a recording, which DuckDB cannot read by itself; store it with `rejudge import` first", in.Path)
		}
	}
	const everything = "FROM exchanges, findings, coverage, error_buckets"
	err = j.withSession(ctx, inputs, func(s *Session) error {
		for _, r := range s.runs {
			if r.mayHoldSecrets() {
				j.Options.Note("These views read the files of " + r.Input.Path + " as they are, and those may hold secrets. " +
					"`rejudge export --format run` makes a masked copy.")
			}
			if r.Cache.Dir == r.scratch {
				return fmt.Errorf("there is nowhere to keep the facts of %s: it is still being captured, or neither it nor the cache folder can be written", r.Input.Path)
			}
		}
		statement, err := s.Check(ctx, everything)
		if err != nil {
			return err
		}
		views, err := s.derive(ctx, statement)
		if err == nil {
			script, err = s.Script(ctx, views)
		}
		return err
	})
	return script, err
}

func (j *Judge) withSession(ctx context.Context, inputs []Input, use func(*Session) error) (err error) {
	runs, err := j.OpenAll(ctx, inputs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, CloseAll(runs)) }()
	s, err := j.SQL(ctx, runs)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}
