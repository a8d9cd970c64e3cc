package analyse

import (
	"runtime/debug"
	"strings"
)

// release is the version that CHANGELOG.md is headed with and CITATION.cff cites.
const release = "0.1.0"

// Version names this build: its release and, where it is known, its commit, as in 0.1.0+f1e93c6.
func Version() string {
	info, _ := debug.ReadBuildInfo()
	return versionOf(info)
}

func versionOf(info *debug.BuildInfo) string {
	const shortCommit = 7
	if info == nil {
		return release
	}
	// A module that was fetched and not cloned has its commit only in its version, as in v0.0.0-TIME-COMMIT.
	commit := ""
	if parts := strings.Split(info.Main.Version, "-"); len(parts) >= 3 {
		commit = parts[len(parts)-1]
	}
	changed := ""
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value
		case setting.Key == "vcs.modified" && setting.Value == "true":
			changed = ".modified"
		}
	}
	if len(commit) < shortCommit {
		return release
	}
	return release + "+" + commit[:shortCommit] + changed
}
