package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/scratch"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// checkOutput says, before any work is done, whether a result may be written to path.
func checkOutput(c *cobra.Command, path string, force bool) error {
	if path == "" || path == "-" {
		return nil
	}
	runs, others := pathsRead(c)
	if err := discover.CheckResultPath(path, runs, others); err != nil {
		return err
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil //nolint:nilerr // Nothing is there to be lost.
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a file", path)
	case info.Mode().IsRegular() && !force:
		return fmt.Errorf("%s exists; choose another name, or replace it with --force", path)
	}
	return nil
}

// pathsRead lists what the command line names as runs, and as other input. The report that is migrated,
// or is a baseline, may be replaced by the newer one.
func pathsRead(c *cobra.Command) (runs, others []string) {
	flags := c.Flags()
	runs = slices.Clone(flags.Args())
	if baseline, _ := flags.GetString("baseline"); baseline != "" {
		runs = append(runs, baseline)
	}
	others, _ = flags.GetStringArray("rule")
	overlays, _ := flags.GetStringArray("overlay")
	others = append(others, overlays...)
	for _, name := range []string{"spec", "baseline-spec", "settings", "catalogue", "file", "values"} {
		path, _ := flags.GetString(name)
		others = append(others, path)
	}
	specs, _ := flags.GetStringArray("api-spec")
	for _, spec := range specs {
		_, path, _ := strings.Cut(spec, "=")
		others = append(others, path)
	}
	if c.Name() == "compare" {
		others = append(others, runs...)
	}
	return runs, others
}

// writeOutput has write fill the file at path, which appears only when it is whole. With no path,
// or "-", it writes to standard output.
func writeOutput(c *cobra.Command, path string, force bool, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(wiping{c.OutOrStdout(), statusOf(c)})
	}
	if err := checkOutput(c, path, force); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// A device or a pipe is written to, not replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fill(path, path, write)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, err)
	}
	folder, err := scratch.New(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	unfinished.Store(folder)
	defer func() { _ = folder.Remove() }()
	pending := filepath.Join(folder.Path, filepath.Base(path))
	if err := fill(pending, path, write); err != nil {
		return err
	}
	return os.Rename(pending, path)
}

// fill has write fill the file at path, which the user knows by name.
func fill(path, name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", name, errors.Unwrap(err))
	}
	return errors.Join(write(file), file.Close())
}

// wiping keeps a result from starting on the line of progress.
type wiping struct {
	io.Writer
	status *status
}

func (w wiping) Write(p []byte) (int, error) {
	w.status.wipe()
	return w.Writer.Write(p)
}

// colourFor reports whether what goes to path, or to standard output, should be in colour.
func colourFor(c *cobra.Command, path string) bool {
	return (path == "" || path == "-") && isTerminal(c.OutOrStdout()) && os.Getenv("NO_COLOR") == ""
}

func checkTextOrJSON(format string) error {
	if format != "text" && format != "json" {
		return fmt.Errorf("there is no format %q here: use text or json", format)
	}
	return nil
}

// printResult writes a small result to standard output, as text or JSON.
func printResult(c *cobra.Command, format string, result fmt.Stringer) error {
	if err := checkTextOrJSON(format); err != nil {
		return err
	}
	statusOf(c).wipe()
	if format == "json" {
		return report.EncodeJSON(c.OutOrStdout(), result)
	}
	_, err := fmt.Fprint(c.OutOrStdout(), escape.Lines(result.String()))
	return err
}
