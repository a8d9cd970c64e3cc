package main

import (
	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/wire"
)

// addTargetFlags adds the flags of the commands that connect to an API.
func addTargetFlags(c *cobra.Command, o *wire.TargetOptions) {
	flags := c.Flags()
	flags.StringVar(&o.URL, "target", "", "the API's `URL`, http or https; nothing is sent anywhere else")
	flags.BoolVar(&o.Insecure, "insecure", false, "accept any certificate from the target")
	flags.StringVar(&o.CACert, "cacert", "", "trust the authorities in this PEM `file` for the target's certificate")
	flags.DurationVar(&o.ConnectTimeout, "connect-timeout", wire.DefaultConnectTimeout, "how long a connection to the target may take")
	_ = c.MarkFlagRequired("target")
	c.MarkFlagsMutuallyExclusive("insecure", "cacert")
}
