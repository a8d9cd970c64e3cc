package discover

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

func TestADoubtfulLayoutIsRefusedWithOneThatReadsIt(t *testing.T) {
	for _, c := range []struct{ name, files, cause, layout, want string }{
		{
			"an output folder", "s/p/a/1/out/t.har s/p/a/2/out/t.har",
			"tool=1, which looks like a repetition", "api/tool/repetition/*/*", "p:a:1 p:a:2",
		},
		{
			"an output folder of a tool that names itself", "s/p/cats/1/out/t.har=CATS s/p/cats/2/out/t.har=CATS",
			"api=1, which looks like a repetition", "api/tool/repetition/*/*", "p:cats:1 p:cats:2",
		},
		{
			"an output folder in a named repetition", "s/p/a/monday/out/t.har s/p/a/tuesday/out/t.har",
			"out may be a tool's output folder", "api/tool/repetition/*/*", "p:a:monday p:a:tuesday",
		},
		{
			"one named repetition, deep in the folder", "s/old/p/a/last/t.har s/old/p/b/last/t.har",
			"last may be a tool's output folder", "api/tool/repetition/*", "p:a:last p:b:last",
		},
		{
			"the repetition above the tool", "s/p/run1/a/t.har s/p/run1/b/t.har",
			"tool=run1", "api/repetition/tool/*", "p:a:run1 p:b:run1",
		},
		{
			"a file named by its date", "s/p/a/1/20260101.har s/p/a/2/20260101.har",
			"tool=1", "api/tool/repetition/*", "p:a:1 p:a:2",
		},
		{
			"tools named by numbers", "s/p/10/1.har s/p/60/1.har",
			"tool=10", "api/tool/repetition.har", "p:10:1 p:60:1",
		},
		{
			"two batches", "s/x/p/a/1/t.har s/y/p/a/1/t.har",
			"both be repetition 1 of a on p", "batch/api/tool/repetition", "p:a:1 p:a:1",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			layOut(t, c.files)
			refusal := labelsOf(t, "", "s")
			if !strings.Contains(refusal, c.cause) || !strings.Contains(refusal, c.layout) {
				t.Errorf("with no layout: %s", refusal)
			}
			if got := labelsOf(t, c.layout, "s"); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestNumbersInPaths(t *testing.T) {
	for _, c := range []struct{ files, layout, want string }{
		{"s/p/a/1/20260101.har s/p/a/2/20260101.har", "api/tool/repetition", "p:a:1 p:a:2"},
		{"s/p/a/14/1.har s/p/a/15/1.har", "api/tool/version/repetition", "p:a:1 p:a:1"},
		{"s/2026/a/1.har s/2026/b/1.har", "", "2026:a:1 2026:b:1"},
		{"s/p/4.1/1.har s/p/4.2/1.har", "", "p:4.1:1 p:4.2:1"},
		{"s/p/a/out/t.har s/p/b/out/t.har", "", "p:a:out p:b:out"},
		{"s/p/a/1/t.har s/p/a/2/t.har", "api/tool/*/*", "p:a: p:a:"},
	} {
		layOut(t, c.files)
		if got := labelsOf(t, c.layout, "s"); got != c.want {
			t.Errorf("%s as %q: got %s, want %s", c.files, c.layout, got, c.want)
		}
	}
}

func TestAWrongLayoutIsRefused(t *testing.T) {
	for _, c := range []struct{ files, layout, want string }{
		{"s/p/run1/a/t.har s/p/run1/b/t.har", "api/tool/repetition/*/*", "both be repetition run1"},
		{"s/p/a/1/out/t.har s/p/a/2/out/t.har", "api/tool/repetition", "tool=1, which looks like a repetition"},
	} {
		layOut(t, c.files)
		if got := labelsOf(t, c.layout, "s"); !strings.Contains(got, c.want) {
			t.Errorf("%s as %q: got %s, want %s", c.files, c.layout, got, c.want)
		}
	}
}

func TestOwnLabelsTellRunsApart(t *testing.T) {
	recordings := layOut(t, "x.har y.har")
	for i, tool := range []string{"x", "y"} {
		o := importer.Options{Run: run.Options{Labels: map[string]string{"tool": tool}}}
		if _, err := importer.Import(t.Context(), recordings[i:i+1], filepath.Join("s", tool, "p/7/1"), o); err != nil {
			t.Fatal(err)
		}
	}
	if got := labelsOf(t, "", "s"); got != "p:7:1 p:7:1" {
		t.Error(got)
	}
}
