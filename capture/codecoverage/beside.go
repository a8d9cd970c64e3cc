package codecoverage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Beside finds the report that lies beside a recording and is plainly about it, or returns nothing.
func Beside(recording string) string {
	dir, name := filepath.Split(recording)
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	stem := strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "__minlog")
	candidates := []string{stem + "__jacoco.csv", stem + "__jacoco.xml", stem + ".jacoco.csv", stem + ".jacoco.xml", stem + ".lcov"}
	if isAlone(filepath.Clean(dir), filepath.Base(recording)) {
		candidates = append(candidates, "jacoco.xml", "jacoco.csv", "lcov.info")
	}
	for _, candidate := range candidates {
		path := filepath.Join(dir, candidate)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

// isAlone reports whether a folder seems to be one recording's own. A folder with others in it may be a
// project's, whose report is about its unit tests.
func isAlone(dir, name string) bool {
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		isAlike := e.Name() != name && filepath.Ext(e.Name()) == filepath.Ext(name) && e.Name() != "jacoco.csv"
		_, err := os.Stat(filepath.Join(dir, e.Name(), "manifest.json"))
		isRun := err == nil || strings.HasPrefix(e.Name(), ".")
		return isAlike || e.IsDir() && !isRun
	})
}
