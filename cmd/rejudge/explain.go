package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/report/escape"
)

func explainCommand() *cobra.Command {
	var (
		judging judgeFlags
		format  string
	)
	c := &cobra.Command{
		Use:   "explain KIND | explain RUN PROBLEM | explain RUN SEQ",
		Short: "Describe a kind of fault in plain words, or show one problem or one exchange in full",
		Example: `  rejudge explain F113
  rejudge explain runs/a p5b74325f4f5
  rejudge explain runs/a 12`,
		Args: cobra.MatchAll(
			atLeast(1, "a kind, such as F200, or a run and a problem or an exchange's number"), cobra.MaximumNArgs(2)),
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 2 && rules.IsProblem(args[1]) {
				return explainProblem(c, &judging, args[0], args[1], format)
			}
			if len(args) == 2 {
				return explainExchange(c, &judging, args[0], args[1], format)
			}
			if format != "text" {
				return fmt.Errorf("a kind is explained only as text; `rejudge catalogue show %s --format json` has its codes", args[0])
			}
			judge, err := judging.judge(c)
			if err != nil {
				return err
			}
			rule, err := rules.Find(judge.Selection.All, args[0], judge.Catalogue)
			if err != nil {
				return err
			}
			_, err = c.OutOrStdout().Write([]byte(escape.Lines(rule.Explain(judge.Catalogue))))
			return err
		},
	}
	judging.add(c)
	c.Flags().StringVar(&format, "format", "text", "text or json, for a problem or an exchange")
	offer(c, "format", "text", "json")
	offerFirst(c, kindCodes)
	return c
}

func explainProblem(c *cobra.Command, judging *judgeFlags, path, problem, format string) error {
	if err := checkTextOrJSON(format); err != nil {
		return err
	}
	return judging.open(c, path, func(r *analyse.Judged) error {
		explanation, err := r.ExplainProblem(c.Context(), problem)
		if err != nil {
			return err
		}
		return printResult(c, format, explanation)
	})
}

func explainExchange(c *cobra.Command, judging *judgeFlags, path, number, format string) error {
	seq, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not an exchange's number, such as 12, or a problem's hash, such as p5b74325f4f5",
			number)
	}
	if err := checkTextOrJSON(format); err != nil {
		return err
	}
	return judging.open(c, path, func(r *analyse.Judged) error {
		explanation, err := r.Explain(c.Context(), seq)
		if err != nil {
			return err
		}
		return printResult(c, format, explanation)
	})
}
