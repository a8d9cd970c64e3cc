package analyse

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/importer"
)

// extensions begin at the first dot that is not within a version, as in schemathesis-4.1.har.gz.
var extensions = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\.(\D.*)?$`) })

// label reads each path as <api>/<tool>/<repetition>. A file stands for its folder, unless it is named
// by a number, shares that folder with another input, or lies as deep as files that mostly do: a tool
// may be left with one repetition.
func label(inputs []Input) {
	paths, isFile, inFolder := make([]string, len(inputs)), make([]bool, len(inputs)), map[string]int{}
	for i, in := range inputs {
		info, err := os.Stat(in.Path)
		paths[i], _ = filepath.Abs(in.Path)
		isFile[i] = err != nil || !info.IsDir()
		inFolder[filepath.Dir(paths[i])]++
	}
	// lead is by how many the files that share a folder outnumber those that do not, in each would-be study.
	lead := map[string]int{}
	study := func(path string) string { return filepath.Join(path, "..", "..", "..") }
	for i, path := range paths {
		if isFile[i] && inFolder[filepath.Dir(path)] > 1 {
			lead[study(path)]++
		} else if isFile[i] {
			lead[study(path)]--
		}
	}
	isNumber := func(name string) bool { return strings.Trim(name, "0123456789") == "" }
	for i, path := range paths {
		if isFile[i] {
			dir, stem := filepath.Dir(path), extensions().ReplaceAllString(filepath.Base(path), "")
			if isNumber(stem) || inFolder[dir] > 1 || lead[study(path)] > 0 && !isNumber(filepath.Base(dir)) {
				dir = filepath.Join(dir, stem)
			}
			path = dir
		}
		inputs[i].Labels = map[string]string{}
		for _, key := range []string{"repetition", "tool", "api"} {
			if parent := filepath.Dir(path); parent != path && inputs[i].Path != importer.Stdin {
				inputs[i].Labels[key], path = filepath.Base(path), parent
			}
		}
	}
}
