package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/replay"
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

// sendFlags are the flags of the commands that send a run's requests.
type sendFlags struct {
	options        replay.Options
	host, authFile string
}

func (f *sendFlags) add(c *cobra.Command) {
	o, flags := &f.options, c.Flags()
	addTargetFlags(c, &o.Target)
	flags.StringArrayVar(&o.Auth, "auth", nil, "give the secret behind a mask, as `LABEL=VALUE`, such as 1=$TOKEN")
	flags.StringVar(&f.authFile, "auth-file", "", "log in as the users of this Web Fuzzing Commons auth `file`")
	flags.StringArrayVarP(&o.Headers, "header", "H", nil, "set a `header`, such as \"Authorization: Bearer $TOKEN\"")
	flags.BoolVar(&o.AllowWrites, "allow-writes", false,
		"let methods that write go to a target that is not on loopback")
	flags.StringVar(&f.host, "host", "target", "send the Host header of the `target`, or keep the stored one")
	flags.Float64Var(&o.Rate, "rate", 0, "send at most this many `requests` a second")
	flags.DurationVar(&o.Timeout, "timeout", replay.DefaultTimeout, "how long a reply may take")
	flags.DurationVar(&o.MaxWait, "max-wait", replay.DefaultMaxWait,
		"the longest wait that a 429 or Retry-After can ask for")
}

// sending checks the flags, and reads the auth file.
func (f *sendFlags) sending() (o replay.Options, err error) {
	if f.host != "keep" && f.host != "target" {
		return o, fmt.Errorf("--host is %q, and must be keep or target", f.host)
	}
	o = f.options
	o.KeepHost = f.host == "keep"
	if f.authFile != "" {
		o.Accounts, err = replay.ReadAuthFile(f.authFile)
	}
	return o, err
}
