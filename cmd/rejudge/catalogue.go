package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/catalogue"
)

func catalogueCommand() *cobra.Command {
	var version, format string
	c := &cobra.Command{
		Use:     "catalogue list|show|diff",
		Aliases: []string{"catalog"},
		Short:   "List the kinds of fault, show one, or see what changed between versions",
		Example: `  rejudge catalogue list 0.8.0
  rejudge catalogue show F200
  rejudge catalogue diff 0.8.0 0.9.0`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	printing := func(find func(args []string) (fmt.Stringer, error)) func(*cobra.Command, []string) error {
		return func(c *cobra.Command, args []string) error {
			result, err := find(args)
			if err != nil {
				return err
			}
			return printResult(c, format, result)
		}
	}
	list := &cobra.Command{
		Use: "list [VERSION|FILE]", Short: "List a version's kinds", Example: "  rejudge catalogue list 0.7.0",
		Args: cobra.MaximumNArgs(1),
		RunE: printing(func(args []string) (fmt.Stringer, error) { return catalogue.Load(append(args, version)[0]) }),
	}
	show := &cobra.Command{
		Use: "show KIND", Short: "Show one kind, with its code in every version", Example: "  rejudge catalogue show F101 --catalogue 0.7.0",
		Args: cobra.MatchAll(atLeast(1, "a code or an id, such as F200"), cobra.MaximumNArgs(1)),
		RunE: printing(func(args []string) (fmt.Stringer, error) {
			if release, isVersion := catalogue.Release(args[0]); isVersion {
				return release, nil
			}
			chosen, err := catalogue.Load(version)
			if err != nil {
				return nil, err
			}
			return chosen.History(args[0])
		}),
	}
	diff := &cobra.Command{
		Use: "diff FROM TO", Short: "Show what was added, removed and moved", Example: "  rejudge catalogue diff 0.7.0 0.9.0",
		Args: cobra.MatchAll(atLeast(2, "two versions or files"), cobra.MaximumNArgs(2)),
		RunE: printing(func(args []string) (fmt.Stringer, error) {
			from, err := catalogue.Load(args[0])
			if err != nil {
				return nil, err
			}
			to, err := catalogue.Load(args[1])
			if err != nil {
				return nil, err
			}
			return catalogue.Diff(from, to), nil
		}),
	}
	for _, sub := range []*cobra.Command{list, show} {
		sub.Flags().StringVar(&version, "catalogue", catalogue.Default, "use this `version` or fault_categories.json")
	}
	c.PersistentFlags().StringVar(&format, "format", "text", "text or json")
	offer(c, "format", "text", "json")
	offerFirst(show, kindCodes)
	offerFirst(list, versions)
	offerFirst(diff, versions)
	c.AddCommand(list, show, diff)
	return c
}

func versions() (names []string) {
	for _, release := range catalogue.Releases() {
		names = append(names, release.Version)
	}
	return names
}

func kindCodes() (codes []string) {
	release, _ := catalogue.Release(catalogue.Default)
	for _, kind := range release.Kinds {
		codes = append(codes, fmt.Sprintf("F%d\t%s", kind.Code, kind.Name))
	}
	return codes
}
