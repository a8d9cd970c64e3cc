package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/fixture"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(fixture.Path(t, "docs", "*.md"))
	texts := map[string]string{}
	for _, path := range append(paths, fixture.Path(t, "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// TestDocs runs each page's sh blocks in order, in a shell, beside a copy of testdata. A block that
// needs the reader's own API or tools is marked bash, and TestDocsNameRealFlags alone checks it.
func TestDocs(t *testing.T) {
	scripts, testdata := t.TempDir(), os.DirFS(fixture.Path(t, "testdata"))
	for path, text := range pages(t) {
		commands := ""
		for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)^```").FindAllStringSubmatch(text, -1) {
			commands += strings.ReplaceAll(block[1], "go run ./cmd/rejudge", "rejudge")
		}
		// The go commands build and test this very program.
		if commands = regexp.MustCompile(`(?m)^go .*\n`).ReplaceAllString(commands, ""); commands == "" {
			continue
		}
		script := "exec sh -ex page.sh\n-- page.sh --\n" + commands
		if err := os.WriteFile(filepath.Join(scripts, filepath.Base(path)+".txtar"), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{Dir: scripts, Setup: func(env *testscript.Env) error {
		return os.CopyFS(filepath.Join(env.WorkDir, "testdata"), testdata)
	}})
}

func TestDocsNameRealFlags(t *testing.T) {
	texts := pages(t)
	var visit func(c *cobra.Command)
	visit = func(c *cobra.Command) {
		if texts[c.CommandPath()+" --help"] = c.Example; c.Example == "" {
			t.Errorf("%s has no example", c.CommandPath())
		}
		for _, child := range c.Commands() {
			visit(child)
		}
	}
	visit(newRoot())
	for place, text := range texts {
		for _, line := range regexp.MustCompile(`(?m)^\s*(?:run: )?rejudge ([a-z].*)`).FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1) {
			own, _, _ := strings.Cut(line[1], " -- ")
			c, _, err := newRoot().Find(strings.Fields(own))
			if err != nil {
				continue // A sentence that begins with the program's name.
			}
			for _, flag := range regexp.MustCompile(` --([a-z-]+)`).FindAllStringSubmatch(own, -1) {
				if c.Flags().Lookup(flag[1]) == nil && flag[1] != "help" {
					t.Errorf("%s: %s has no flag --%s", place, c.CommandPath(), flag[1])
				}
			}
		}
	}
}

func TestDocsLinkToRealFiles(t *testing.T) {
	for path, text := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", path, link[1])
			}
		}
	}
}
