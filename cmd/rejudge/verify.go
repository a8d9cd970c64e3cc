package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/escape"
)

func verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify RUN...",
		Short: "Check a run's files against their checksums",
		Example: `  rejudge verify runs/a
  rejudge verify study/`,
		Args: atLeast(1, "a run"),
		RunE: func(c *cobra.Command, args []string) error {
			inputs, flaws := discover.Find(c.Context(), args, discover.Options{})
			for _, in := range inputs {
				state, err := verify(in)
				if flaws = errors.Join(flaws, err); err == nil {
					_, _ = fmt.Fprintf(c.OutOrStdout(), "%s: %s\n", escape.Terminal(in.Path), state)
				}
			}
			return flaws
		},
	}
}

func verify(in discover.Input) (state string, err error) {
	if in.Recording {
		return "", fmt.Errorf("%s is not a stored run, and has no checksums", in.Path)
	}
	r, err := run.Open(in.Path)
	if err != nil {
		return "", err
	}
	state = fmt.Sprintf("sound, %d exchanges", r.Len())
	switch {
	case r.Live:
		state += " so far; it is being recorded"
	case r.Torn > 0:
		state += fmt.Sprintf("; it was cut short, and the last %d bytes of its journal are torn", r.Torn)
	case r.Manifest.CutShort:
		state += "; it was cut short"
	}
	return state, errors.Join(r.Verify(), r.Close())
}
