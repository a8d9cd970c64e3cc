package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
)

func exportCommand() *cobra.Command {
	var (
		judging             judgeFlags
		format, path, where string
		force               bool
	)
	c := &cobra.Command{
		Use:   "export RUN --format har|ndjson|curl|run",
		Short: "Write a run's exchanges out again, masked for sharing",
		Example: `  rejudge export runs/a -o traffic.har
  rejudge export runs/a --format curl --where 'status = 500'
  rejudge export runs/a --format run -o shared/a --where 'seq IN (SELECT seq FROM findings)'`,
		Args: cobra.MatchAll(atLeast(1, "a run or a recording"), cobra.MaximumNArgs(1)),
		RunE: func(c *cobra.Command, args []string) error {
			byEnding := map[string]string{".har": "har", ".ndjson": "ndjson", ".jsonl": "ndjson", ".sh": "curl"}
			switch format = cmp.Or(format, byEnding[filepath.Ext(path)]); {
			case format == "":
				return errors.New("export needs --format: har, ndjson, curl or run")
			case !slices.Contains([]string{"har", "ndjson", "curl", "run"}, format):
				return fmt.Errorf("there is no format %q: use har, ndjson, curl or run", format)
			case format == "run" && (path == "" || path == "-"):
				return errors.New("a run is a folder: name it with -o")
			case format != "run":
				if err := checkOutput(c, path, force); err != nil {
					return err
				}
			}
			return judging.open(c, args[0], func(r *analyse.Judged) error {
				if format == "run" {
					return r.ExportRun(c.Context(), path, where, force)
				}
				return writeOutput(c, path, force, func(w io.Writer) error {
					if judging.KeepSecrets {
						keepPrivate(w)
					}
					return r.Export(c.Context(), w, format, where)
				})
			})
		},
	}
	judging.add(c)
	flags := c.Flags()
	flags.StringVar(&format, "format", "", "har, ndjson, curl or run (default: by the ending of -o)")
	offer(c, "format", "har", "ndjson", "curl", "run")
	flags.StringVar(&where, "where", "", "export only the exchanges that meet this SQL `condition`")
	flags.BoolVar(&judging.KeepSecrets, "keep-secrets", false, "mask nothing that the run holds")
	flags.StringVarP(&path, "output", "o", "", "write to this `file`, or folder for a run")
	flags.BoolVar(&force, "force", false, "replace what is there")
	return c
}

// keepPrivate makes a new file readable by its owner alone, as a run is.
func keepPrivate(w io.Writer) {
	if file, isFile := w.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			_ = file.Chmod(0o600) // some file systems have no modes
		}
	}
}
