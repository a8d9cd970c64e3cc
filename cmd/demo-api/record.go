package main

import (
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
	"github.com/rejudge/rejudge/cmd/demo-api/demo"
)

func record() *cobra.Command {
	var r demo.Recording
	// The tokens are no secret, and with them the HAR is like one that a real tool writes.
	r.Options.Mask.Keep = true
	cmd := &cobra.Command{
		Use:     "record",
		Short:   "Serve the API, drive it through the capture proxy, and print the traffic as a HAR",
		Example: "  demo-api record --faults " + strings.Join(demo.Everyday(), ",") + " > traffic.har",
		Args:    cobra.NoArgs,
	}
	zipped := cmd.Flags().Bool("gzip", false, "compress the HAR")
	cmd.Flags().Uint16Var(&r.Port, "port", 8080, "the API's port on 127.0.0.1")
	cmd.Flags().StringSliceVar(&r.Switches, "faults", nil, "the switches to turn on")
	trafficFlags(cmd, &r.Traffic)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		scratch, err := os.MkdirTemp("", "demo-api-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		dir := filepath.Join(scratch, "run")
		if err := r.Store(cmd.Context(), dir); err != nil {
			return err
		}
		if !*zipped {
			return writeHAR(cmd.OutOrStdout(), dir)
		}
		out := gzip.NewWriter(cmd.OutOrStdout())
		return errors.Join(writeHAR(out, dir), out.Close())
	}
	return cmd
}

func writeHAR(out io.Writer, dir string) error {
	r, err := run.Open(dir)
	if err != nil {
		return err
	}
	var readErr error
	err = traffic.WriteHAR(out, func(yield func(*run.Exchange) bool) {
		for x, err := range r.All() {
			if readErr = err; err != nil || !yield(x) {
				return
			}
		}
	})
	return errors.Join(err, readErr, r.Close())
}
