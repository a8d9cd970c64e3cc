package analyse

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

// CheckResultPath refuses to have a result written over a run's evidence, over a recording that Find
// gives for one of the arguments, or over one of the other files, or rules in folders, that it is made from.
func CheckResultPath(path string, arguments, others []string) error {
	real := importer.RealPath(path)
	if owner := run.Owner(real); owner != "" {
		return fmt.Errorf("%s would be part of the run %s, which is never changed; choose another name", path, owner)
	}
	if !importer.IsFile(path) {
		return nil
	}
	isRead := slices.ContainsFunc(others, func(other string) bool {
		return importer.RealPath(other) == real || filepath.Ext(real) == ".sql" && other != "" && importer.RealPath(other) == filepath.Dir(real)
	})
	if importer.IsRecording(path) {
		for _, argument := range arguments {
			// An argument that is no input, such as a query, is for its command to judge.
			inputs, _ := Find([]string{argument})
			isRead = isRead || slices.ContainsFunc(inputs, func(in Input) bool {
				return in.Path == importer.Stdin && isStdin(path) || in.Recording && (importer.RealPath(in.Path) == real || importer.RealPath(in.Path) == filepath.Dir(real))
			})
		}
	}
	if isRead {
		return fmt.Errorf("%s is what is being read; choose another name for the result", path)
	}
	return nil
}

func isStdin(path string) bool {
	file, err := os.Stat(path)
	stdin, errStdin := os.Stdin.Stat()
	return err == nil && errStdin == nil && os.SameFile(file, stdin)
}
