package main

import (
	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof"
)

type shrinkFlags struct {
	judging judgeFlags
	send    sendFlags
	proof.ShrinkOptions
	format string
}

func shrinkCommand() *cobra.Command {
	var f shrinkFlags
	c := &cobra.Command{
		Use:   "shrink RUN --target URL -o DIR",
		Short: "Cut each error down to the smallest case that shows it, and write that as a regression test",
		Example: `  rejudge shrink runs/a --target http://localhost:8080 -o cases --auth "1=$TOKEN"
  rejudge shrink runs/a --target http://localhost:8080 -o cases --problem "$PROBLEM"`,
		Args: cobra.MatchAll(atLeast(1, "a run"), cobra.MaximumNArgs(1)),
		RunE: f.run,
	}
	f.judging.add(c)
	f.send.add(c)
	flags := c.Flags()
	flags.StringVarP(&f.Dir, "output", "o", "", "write the cases into this `folder`")
	flags.BoolVar(&f.Force, "force", false, "replace the cases of these problems that are there")
	flags.StringArrayVar(&f.Problems, "problem", nil, "shrink the problem with this `id`, in place of every error")
	flags.IntVar(&f.Tries, "tries", proof.DefaultTries, "try at most this many `sequences` for one problem")
	flags.StringVar(&f.format, "format", "text", "text or json")
	offer(c, "format", "text", "json")
	_ = c.MarkFlagRequired("output")
	return c
}

func (f *shrinkFlags) run(c *cobra.Command, args []string) (err error) {
	if err := checkTextOrJSON(f.format); err != nil {
		return err
	}
	if f.Send, err = f.send.sending(); err != nil {
		return err
	}
	var shrunk *proof.Shrunk
	err = f.judging.open(c, args[0], func(r *analyse.Judged) (err error) {
		shrunk, err = proof.Shrink(c.Context(), r, f.ShrinkOptions)
		return err
	})
	if err != nil {
		return err
	}
	if err := printResult(c, f.format, shrunk); err != nil {
		return err
	}
	return exitCode(shrunk.ExitCode())
}
