// Command rejudge records REST API test traffic once and judges it offline.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
)

func main() {
	root := newRoot()
	refuseRepeatedFlags(root, os.Args[1:])
	os.Exit(runUntilStopped(root))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "rejudge",
		Short: "Record REST API test traffic once, and judge it offline as often as you like",
		Example: `  rejudge import traffic.har --spec openapi.yaml -o runs/a
  rejudge analyse runs/a --catalogue 0.8.0`,
		Version: fmt.Sprintf("%s\nrun format %d\ncatalogues %s (default %s)",
			analyse.Version(), run.Format, strings.Join(catalogue.Versions(), ", "), catalogue.Default),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(commands()...)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(rejudge completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = fmt.Sprintf("  rejudge completion %s > rejudge.%[1]s", shell.Name())
	}
	return root
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		importCommand(),
		analyseCommand(),
		coverageCommand(),
		mendCommand(),
		queryCommand(),
		compareCommand(),
		explainCommand(),
		exportCommand(),
		migrateCommand(),
		catalogueCommand(),
		captureCommand(),
		replayCommand(),
		shrinkCommand(),
		verifyCommand(),
	}
}

// atLeast says what is missing, where cobra's own message only counts arguments.
func atLeast(n int, what string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < n {
			return fmt.Errorf("%s needs %s; see `%s --help`", c.Name(), what, c.CommandPath())
		}
		return nil
	}
}

// offer gives a shell the only values that a flag takes.
func offer(c *cobra.Command, flag string, values ...string) {
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// offerFirst has a shell complete the first argument from a list, and the rest as paths.
func offerFirst(c *cobra.Command, values func() []string) {
	c.ValidArgsFunction = func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return slices.DeleteFunc(values(), func(value string) bool { return !strings.HasPrefix(value, typed) }), cobra.ShellCompDirectiveDefault
	}
}
