package main

import (
	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/report/escape"
)

func explainCommand() *cobra.Command {
	var judging judgeFlags
	c := &cobra.Command{
		Use:     "explain KIND",
		Short:   "Describe a kind of fault in plain words",
		Example: `  rejudge explain F113`,
		Args:    cobra.MatchAll(atLeast(1, "a kind, such as F200"), cobra.MaximumNArgs(1)),
		RunE: func(c *cobra.Command, args []string) error {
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
	return c
}
