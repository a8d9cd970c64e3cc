package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeatedFlags makes it an error, in c and every command below it, to give a flag that takes
// one value twice. Left to itself, pflag keeps the last value and drops the others without a word.
func refuseRepeatedFlags(c *cobra.Command, commandLine []string) {
	for _, child := range c.Commands() {
		refuseRepeatedFlags(child, commandLine)
	}
	if c.HasSubCommands() && c.Args == nil {
		return // Cobra reports an unknown command only where Args is not set.
	}
	checkArguments := c.Args
	if checkArguments == nil {
		checkArguments = cobra.ArbitraryArgs
	}
	c.Args = cobra.MatchAll(func(c *cobra.Command, _ []string) error {
		return checkGivenOnce(c.Flags(), commandLine)
	}, checkArguments)
}

// checkGivenOnce reads the command line a second time, and sets nothing. Its error quotes no value,
// since one may be a secret.
func checkGivenOnce(flags *pflag.FlagSet, commandLine []string) error {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.SetOutput(io.Discard)
	again.AddFlagSet(flags)
	given := map[string]bool{}
	return again.ParseAll(commandLine, func(flag *pflag.Flag, _ string) error {
		_, isList := flag.Value.(pflag.SliceValue)
		isSwitch := flag.Value.Type() == "bool"
		if given[flag.Name] && !isList && !isSwitch {
			return fmt.Errorf("--%s takes one value, and is given twice", flag.Name)
		}
		given[flag.Name] = true
		return nil
	})
}
