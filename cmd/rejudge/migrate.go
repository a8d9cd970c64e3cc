package main

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
)

func migrateCommand() *cobra.Command {
	var (
		to, from, format, path string
		fold, force            bool
	)
	c := &cobra.Command{
		Use:   "migrate REPORT --to VERSION",
		Short: "Translate a report's counts to another catalogue version",
		Long: `Translate RESTest's report.json, rejudge's JSON report or a WFC report to another catalogue
version, matching kinds by id. The counts before and after are shown; -o or --format json
gives the translated report, in the format that it came in. REPORT may be - for standard input.`,
		Example: `  rejudge migrate report.json --to 0.9.0
  rejudge migrate report.json --to 0.7.0 -o report-0.7.0.json
  rejudge migrate evomaster/report.json --from 0.7.0 --to 0.9.0 --format json
  gzip -dc report.json.gz | rejudge migrate - --to 0.9.0`,
		Args: cobra.MatchAll(atLeast(1, "a report"), cobra.MaximumNArgs(1)),
		RunE: func(c *cobra.Command, args []string) error {
			if to == "" {
				return errors.New("migrate needs --to, the catalogue version to translate to, such as --to 0.9.0")
			}
			if err := cmp.Or(checkTextOrJSON(format), checkOutput(c, path, force)); err != nil {
				return err
			}
			translations, err := migrate.TranslateFile(args[0], from, to, fold)
			if err != nil {
				return err
			}
			summary := c.OutOrStdout()
			if format == "json" || path != "" {
				if err := writeOutput(c, path, force, func(w io.Writer) error { return migrate.WriteJSON(w, translations) }); err != nil {
					return err
				}
				if path == "" || path == "-" {
					summary = c.ErrOrStderr()
				}
			}
			return migrate.WriteSummary(summary, translations)
		},
	}
	flags := c.Flags()
	flags.StringVar(&to, "to", "", "translate to this `version` or fault_categories.json")
	flags.StringVar(&from, "from", "", "the `version` or file that the report's codes are in, if it does not show")
	flags.BoolVar(&fold, "fold", false, "add F920 and F921 into F200, where other tools count them (approximate)")
	flags.StringVar(&format, "format", "text", "text for the counts before and after, or json for the translated report")
	offer(c, "format", "text", "json")
	_ = c.RegisterFlagCompletionFunc("to", cobra.FixedCompletions(catalogue.Versions(), cobra.ShellCompDirectiveDefault))
	flags.StringVarP(&path, "output", "o", "", "write the translated report to this `file`")
	flags.BoolVar(&force, "force", false, "replace the file if it exists")
	return c
}
