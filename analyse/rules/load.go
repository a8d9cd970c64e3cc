package rules

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/catalogue"
)

//go:embed builtin/*.sql views/*.sql sql/*.sql
var files embed.FS

// Builtin lists the rules that come with rejudge, in the order of the newest catalogue.
var Builtin = sync.OnceValue(func() (all []*Rule) {
	names, _ := fs.Glob(files, "builtin/*.sql")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		r, err := Parse(name, string(text))
		if err != nil {
			panic(err)
		}
		r.File = ""
		all = append(all, r)
	}
	releases := catalogue.Releases()
	newest := releases[len(releases)-1]
	slices.SortFunc(all, func(a, b *Rule) int { return cmp.Compare(a.Number(newest), b.Number(newest)) })
	return all
})

// ReadText reads a file that a person wrote, in UTF-8 or, with a byte-order mark, UTF-16.
func ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, garbledAt, err := tree.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if garbledAt > 0 {
		return "", fmt.Errorf("%s:%d: this is not UTF-8; save the file as UTF-8", path, garbledAt)
	}
	return string(text), nil
}

// Load returns the built-in rules and then the user's, from files and from folders of .sql files.
// A user's rule takes the place of a built-in one only where that is undecidable.
func Load(paths []string) ([]*Rule, error) {
	all := slices.Clone(Builtin())
	var read []string
	for _, path := range paths {
		found, err := ruleFiles(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if full, _ := filepath.Abs(file); !slices.Contains(read, full) {
				read = append(read, full)
				if all, err = add(all, file); err != nil {
					return nil, err
				}
			}
		}
	}
	return all, nil
}

func ruleFiles(path string) (found []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	err = filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(file), ".sql") && !strings.HasPrefix(entry.Name(), ".") {
			found = append(found, file)
		}
		return err
	})
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s holds no .sql file", path)
	}
	return found, err
}

func add(all []*Rule, file string) ([]*Rule, error) {
	text, err := ReadText(file)
	if err != nil {
		return nil, err
	}
	r, err := Parse(file, text)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(other *Rule) bool { return other.ID == r.ID && other.Undecidable != "" })
	for _, other := range all {
		owner := cmp.Or(other.File, "the built-in rule \""+other.Title+"\"")
		if other.ID == r.ID {
			return nil, fmt.Errorf("%s: the id %s clashes with %s; choose another", r.at("id"), r.ID, owner)
		}
		if r.Code != 0 && r.Code == other.Number(catalogue.Releases()[0]) {
			return nil, fmt.Errorf("%s: the code %d clashes with %s; choose another from 900 to 999", r.at("code"), r.Code, owner)
		}
	}
	return append(all, r), nil
}
