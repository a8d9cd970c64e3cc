// Command demo-api serves Toolshed, an API with a switch for each kind of fault, and sends it traffic.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/cmd/demo-api/demo"
)

func main() {
	root := &cobra.Command{
		Use:          "demo-api",
		Short:        "Toolshed, an API with a switch for each kind of fault",
		Example:      "  demo-api serve --faults crash,delete-ignored",
		SilenceUsage: true,
	}
	root.AddCommand(serve(), drive(), record(), switches(), document())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(2)
	}
}

func serve() *cobra.Command {
	var port uint16
	var faults []string
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the API on loopback until interrupted",
		Example: "  demo-api serve --faults " + strings.Join(demo.Everyday(), ","),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			origin, err := demo.Serve(cmd.Context(), port, faults...)
			if err != nil {
				return err
			}
			cmd.PrintErrf("Serving %s%s; a token is %s\n", origin, demo.BasePath, demo.Token(demo.Members[0]))
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 8080, "the port on 127.0.0.1")
	cmd.Flags().StringSliceVar(&faults, "faults", nil, "the switches to turn on")
	return cmd
}

func drive() *cobra.Command {
	var t demo.Traffic
	cmd := &cobra.Command{
		Use:     "drive ORIGIN",
		Short:   "Send traffic to the API, or to a proxy in front of it",
		Example: "  demo-api drive http://127.0.0.1:8080 --requests 1000",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sent, err := demo.Drive(cmd.Context(), args[0], t)
			cmd.PrintErrf("Sent %d requests\n", sent)
			return err
		},
	}
	trafficFlags(cmd, &t)
	return cmd
}

func trafficFlags(cmd *cobra.Command, t *demo.Traffic) {
	cmd.Flags().StringVar((*string)(&t.Strategy), "strategy", string(demo.Thorough), "thorough, stateful or stateless")
	cmd.Flags().Uint64Var(&t.Seed, "seed", 1, "fixes each client's choices")
	cmd.Flags().IntVar(&t.Requests, "requests", 300, "begin no scenario after this many requests")
	cmd.Flags().IntVar(&t.Clients, "clients", 4, "how many clients send at once")
}

func switches() *cobra.Command {
	return &cobra.Command{
		Use:     "switches",
		Short:   "List the faults that can be switched on, with the kinds that each gives",
		Example: "  demo-api switches",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, s := range demo.Switches() {
				_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.Name, strings.Trim(fmt.Sprint(s.Kinds), "[]"), s.Operation, s.Summary)
			}
			return table.Flush()
		},
	}
}

func document() *cobra.Command {
	var faults []string
	cmd := &cobra.Command{
		Use:     "document FILE",
		Short:   "Print the API's document as the given switches change it",
		Example: "  demo-api document testdata/demo/openapi.yaml --faults no-scheme",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			if text, err = demo.Document(text, faults...); err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	cmd.Flags().StringSliceVar(&faults, "faults", nil, "the switches that are on")
	return cmd
}
