package analyse

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"
)

func TestVersionHasTheCommitWhereItIsKnown(t *testing.T) {
	cloned := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: "true"}}
	for want, info := range map[string]*debug.BuildInfo{
		release:                       {Main: debug.Module{Version: "(devel)"}},
		release + "+abcdef0":          {Main: debug.Module{Version: "v0.0.0-20270104120000-abcdef012345"}},
		release + "+0123456.modified": {Settings: cloned},
	} {
		if got := versionOf(info); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheChangelogAndTheCitationNameTheRelease(t *testing.T) {
	for file, want := range map[string]string{"../CHANGELOG.md": "\n## " + release, "../CITATION.cff": "\nversion: " + release + "\n"} {
		text, err := os.ReadFile(file)
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", file, want, err)
		}
	}
}
