package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rejudge/rejudge/capture/fixture"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rejudge": main})
}

// TestScripts runs the terminal sessions in testdata/script. $CHECKOUT is the root of the checkout.
func TestScripts(t *testing.T) {
	checkout := fixture.Path(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CHECKOUT", checkout)
			env.Setenv("XDG_CACHE_HOME", env.WorkDir+string(os.PathSeparator)+".cache")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "serve": serve},
	})
}

// exits runs a program and demands an exit code: exits 2 rejudge analyse missing.har
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		got = ended.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}
