// Command rejudge records REST API test traffic once and judges it offline.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := execute(ctx, newRoot())
	stop()
	os.Exit(code)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "rejudge",
		Short: "Record REST API test traffic once, and judge it offline as often as you like",
		Example: `  rejudge import traffic.har --spec openapi.yaml -o runs/a
  rejudge analyse runs/a --catalogue 0.8.0`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(commands()...)
	return root
}

func commands() []*cobra.Command {
	return []*cobra.Command{}
}
