package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
)

// runFlags are the flags of the commands that make a run.
type runFlags struct {
	analyse.NewRun
	tool, api, seed, basePath string
	labels                    []string
}

func (f *runFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVarP(&f.Dir, "output", "o", "", "store the run in this `folder`")
	flags.BoolVar(&f.Force, "force", false, "replace the run that is there, and all else in its folder")
	flags.StringVar(&f.Spec, "spec", "", "store this OpenAPI `document`, a file or URL, with the run, and mask the keys that it declares")
	flags.StringArrayVar(&f.Overlays, "overlay", nil, "apply the OpenAPI Overlay in this `file` to the document before it is stored")
	flags.BoolVar(&f.AllowOutsideRefs, "allow-outside-refs", false, "let the document's $ref reach the network and files outside its folder")
	flags.StringVar(&f.basePath, "base-path", "", "the `prefix` that the API was served under, in place of the document's")
	flags.BoolVar(&f.KeepSecrets, "keep-secrets", false, "store credentials as they were sent")
	flags.StringVar(&f.tool, "tool", "", "label the run with the test tool's `name`")
	flags.StringVar(&f.api, "api", "", "label the run with the API's `name`")
	flags.StringVar(&f.seed, "seed", "", "label the run with the tool's `seed`")
	flags.StringArrayVar(&f.labels, "label", nil, "add any other label, as `KEY=VALUE`")
}

// newRun checks the flags. Its Options method then loads the document.
func (f *runFlags) newRun(c *cobra.Command) (analyse.NewRun, error) {
	n := f.NewRun
	if n.Dir == "" {
		return n, fmt.Errorf("%s needs a folder for the run: add -o runs/NAME", c.Name())
	}
	if c.Flags().Changed("base-path") {
		n.BasePath = &f.basePath
	}
	n.Labels, n.Note = map[string]string{}, statusOf(c).note
	for _, label := range f.labels {
		key, value, found := strings.Cut(label, "=")
		if !found || key == "" {
			return n, fmt.Errorf("--label %s: write it as KEY=VALUE, such as repetition=3", label)
		}
		n.Labels[key] = value
	}
	for key, value := range map[string]string{"tool": f.tool, "api": f.api, "seed": f.seed} {
		if value != "" {
			n.Labels[key] = value
		}
	}
	return n, nil
}
