package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/queries"
)

type queryFlags struct {
	judging                    judgeFlags
	file, format, output       string
	parameters                 []string
	force, list, schema, views bool
}

func queryCommand() *cobra.Command {
	var f queryFlags
	c := &cobra.Command{
		Use:   "query SQL|NAME RUN...",
		Short: "Ask a question of any number of runs in SQL",
		Example: `  rejudge query "SELECT operation, count(*) FROM findings GROUP BY ALL" runs/a
  rejudge query latency study/ --format csv
  rejudge query -f slow.sql --param ms=500 'runs/*'
  rejudge query --schema`,
		RunE: f.run,
	}
	f.judging.add(c)
	f.judging.addLayout(c)
	flags := c.Flags()
	flags.StringVarP(&f.file, "file", "f", "", "read the SQL from this `file`")
	flags.StringArrayVar(&f.parameters, "param", nil, "give $NAME a value, as `NAME=VALUE`")
	flags.StringVar(&f.format, "format", "", "table, csv, json or parquet (default: by the output's extension, else table)")
	offer(c, "format", "table", "csv", "json", "parquet")
	flags.StringVarP(&f.output, "output", "o", "", "write the rows to this `file`")
	flags.BoolVar(&f.force, "force", false, "replace the file if it exists")
	flags.BoolVar(&f.list, "list", false, "list the named queries")
	flags.BoolVar(&f.schema, "schema", false, "describe every view and column")
	flags.BoolVar(&f.views, "views", false, "print the SQL that opens the runs' views in DuckDB's own shell or a notebook")
	offerFirst(c, func() (names []string) {
		for _, q := range queries.AllNamed() {
			names = append(names, q.Name+"\t"+q.Doc)
		}
		return names
	})
	c.MarkFlagsMutuallyExclusive("file", "list", "schema", "views")
	return c
}

func (f *queryFlags) run(c *cobra.Command, args []string) error {
	if f.list || f.schema {
		return writeOutput(c, f.output, f.force, f.describe)
	}
	query, paths, err := f.query(c, args)
	if err != nil {
		return err
	}
	inputs, err := discover.Find(c.Context(), paths, f.judging.finding)
	if err != nil {
		return err
	}
	if err := discover.CheckLabels(inputs); err != nil {
		statusOf(c).note("The labels in the view runs may be wrong, since " + err.Error() + ".")
	}
	judge, err := f.judging.judge(c)
	if err != nil {
		return err
	}
	err = writeOutput(c, f.output, f.force, func(w io.Writer) error {
		if !f.views {
			keepPrivate(w)
			return judge.Query(c.Context(), inputs, query, w)
		}
		script, err := judge.ViewsScript(c.Context(), inputs)
		if err == nil {
			_, err = io.WriteString(w, script)
		}
		return err
	})
	if _, inSQL := errors.AsType[*queries.Error](err); inSQL && f.file != "" {
		return fmt.Errorf("%s: %w", f.file, err)
	}
	return err
}

// query takes the question from the command line, and returns the arguments that are left.
func (f *queryFlags) query(c *cobra.Command, args []string) (q analyse.Query, paths []string, err error) {
	q = analyse.Query{Format: f.format, Arguments: map[string]string{}}
	if extension := strings.TrimPrefix(filepath.Ext(f.output), "."); q.Format == "" && slices.Contains([]string{"csv", "json", "parquet"}, extension) {
		q.Format = extension
	} else if q.Format == "" {
		q.Format = "table"
	}
	if q.Format == "parquet" && f.output == "" && isTerminal(c.OutOrStdout()) {
		return q, nil, errors.New("parquet is not for a terminal; name a file with -o")
	}
	for _, parameter := range f.parameters {
		name, value, found := strings.Cut(parameter, "=")
		if !found {
			return q, nil, fmt.Errorf("--param %s: write it as NAME=VALUE", parameter)
		}
		q.Arguments[strings.TrimPrefix(name, "$")] = value
	}
	if f.views || f.file != "" {
		if err = atLeast(1, "a run")(c, args); err == nil && f.file != "" {
			q.SQL, err = rules.ReadText(f.file)
		}
		return q, args, err
	}
	if err := atLeast(2, "SQL or a query's name, and then a run")(c, args); err != nil {
		return q, nil, err
	}
	if sql, named := queries.FindNamed(args[0]); named {
		q.SQL = sql
	} else if q.SQL = args[0]; !strings.ContainsAny(q.SQL, " \t\n(") {
		err = fmt.Errorf("there is no query named %q; --list shows them, and -f reads SQL from a file", q.SQL)
	}
	return q, args[1:], err
}

func (f *queryFlags) describe(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if f.list {
		for _, q := range queries.AllNamed() {
			_, _ = fmt.Fprintf(table, "%s\t%s\n", q.Name, q.Doc)
		}
		return table.Flush()
	}
	for _, view := range analyse.Schema() {
		_, _ = fmt.Fprintf(table, "%s: %s\n", view.Name, view.Doc)
		for _, column := range view.Columns {
			_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", column.Name, column.Type, column.Doc)
		}
		_, _ = fmt.Fprintln(table)
	}
	return table.Flush()
}
