package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/mend"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/report"
)

func mendCommand() *cobra.Command {
	var (
		judging        judgeFlags
		format, output string
		force          bool
	)
	c := &cobra.Command{
		Use:   "mend RUN...",
		Short: "Write an overlay that makes the document true to the traffic, or infer a first document",
		Example: `  rejudge mend runs/a runs/b -o overlay.yaml
  rejudge analyse runs/c --overlay overlay.yaml
  rejudge mend traffic.har --format document -o openapi.yaml`,
		Args: atLeast(1, "a run, a recording or a folder of them"),
		RunE: func(c *cobra.Command, paths []string) error {
			if format != "overlay" && format != "document" {
				return fmt.Errorf("there is no format %q here: use overlay or document", format)
			}
			if err := checkOutput(c, output, force); err != nil {
				return err
			}
			m, err := mendRuns(c, &judging, paths)
			if err != nil {
				return err
			}
			if err := writeMend(c, m, format, output, force); err != nil {
				return err
			}
			noteMend(statusOf(c), m)
			return nil
		},
	}
	judging.addDocument(c)
	judging.NoSQL = true
	c.Flags().StringVar(&format, "format", "overlay", "overlay, or document for the document with the overlay applied")
	offer(c, "format", "overlay", "document")
	c.Flags().StringVarP(&output, "output", "o", "", "write to this `file`, in JSON if its name ends in .json")
	c.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return c
}

func mendRuns(c *cobra.Command, judging *judgeFlags, paths []string) (*mend.Mend, error) {
	inputs, err := discover.Find(c.Context(), paths, judging.finding)
	if err != nil {
		return nil, err
	}
	judge, err := judging.judge(c)
	if err != nil {
		return nil, err
	}
	runs, err := judge.OpenAll(c.Context(), inputs)
	if err != nil {
		return nil, err
	}
	m, err := mend.Runs(c.Context(), runs)
	return m, errors.Join(err, analyse.CloseAll(runs))
}

func writeMend(c *cobra.Command, m *mend.Mend, format, output string, force bool) error {
	if m.Inferred && format == "overlay" {
		return errors.New("there is no document for an overlay to change: " +
			"give one with --spec, or infer one with --format document")
	}
	ending := strings.ToLower(filepath.Ext(output))
	return writeOutput(c, output, force, func(w io.Writer) error {
		if format == "overlay" {
			return m.WriteOverlay(w, ending == ".json")
		}
		return m.WriteDocument(w, ending == ".json" || ending == "" && m.DocumentIsJSON())
	})
}

// mostLeft is how many things that were not mended are named.
const mostLeft = 20

func noteMend(s *status, m *mend.Mend) {
	for _, sentence := range m.Left[:min(len(m.Left), mostLeft)] {
		s.note("Not mended: " + sentence)
	}
	if more := len(m.Left) - mostLeft; more > 0 {
		s.note("Not mended: " + report.Number(more) + " more.")
	}
	switch {
	case m.Inferred:
		s.note("The document is inferred from the traffic, so it has only what that showed.")
	case m.Actions() == 0:
		s.note("There is nothing to mend.")
	default:
		s.note(report.Counted(m.Actions(), "action") + ". Read them before you keep them: a reply can be wrong too.")
	}
}
