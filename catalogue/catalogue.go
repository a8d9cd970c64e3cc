// Package catalogue holds the fault kinds of each version of the Web Fuzzing Commons catalogue. A
// kind is known by its id, which lasts; its code is whatever the chosen version says.
package catalogue

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Name is the catalogue's name in reports.
const Name = "Web Fuzzing Commons"

// Default is the version used when none is named.
const Default = "0.10.0"

// Kind is one kind of fault under one version.
type Kind struct {
	ID            string `json:"id"`
	Code          int    `json:"code"`
	Name          string `json:"descriptiveName"`
	TestCaseLabel string `json:"testCaseLabel"`
}

// Label is the code and name as upstream displays them.
func (k Kind) Label() string { return fmt.Sprintf("F%d:%s", k.Code, k.Name) }

// Catalogue is one version's kinds. Those that Load returns are shared: do not change them.
type Catalogue struct {
	// Version is a release's number, or "custom-" and a hash for a file that equals no release.
	Version string `json:"version"`
	// Note says what in it is not upstream's own word.
	Note string `json:"note,omitempty"`
	// Kinds are in the order of their codes, without the Own kinds.
	Kinds []Kind `json:"kinds"`
}

// The ids that other packages treat specially: other tools count the last two under the first.
const (
	OffSchema             = "SCHEMA_INVALID_RESPONSE"
	UndeclaredStatus      = "RESTEST_UNDECLARED_STATUS_CODE"
	UndeclaredContentType = "RESTEST_UNDECLARED_CONTENT_TYPE"
)

// Own lists the kinds that RESTest and rejudge number themselves, alike in every version.
func Own() []Kind {
	return []Kind{
		{UndeclaredStatus, 920, "A Status Code The Document Does Not Declare", "returnsUndeclaredStatusCode"},
		{UndeclaredContentType, 921, "A Content Type The Document Does Not Declare", "returnsUndeclaredContentType"},
	}
}

// IsToolCode reports whether code is in the range that the catalogue leaves to each tool.
func IsToolCode(code int) bool { return code >= 900 && code <= 999 }

// All lists the version's kinds and then the Own kinds.
func (c *Catalogue) All() []Kind { return slices.Concat(c.Kinds, Own()) }

// ByID finds a kind of this version, or an Own kind.
func (c *Catalogue) ByID(id string) (Kind, bool) {
	return c.first(func(k Kind) bool { return k.ID == id })
}

// ByCode finds a kind of this version, or an Own kind.
func (c *Catalogue) ByCode(code int) (Kind, bool) {
	return c.first(func(k Kind) bool { return k.Code == code })
}

// Find takes a kind as people write it: F200, 200 or an id, in any case.
func (c *Catalogue) Find(name string) (Kind, bool) {
	if code, err := strconv.Atoi(strings.TrimPrefix(strings.ToUpper(name), "F")); err == nil {
		return c.ByCode(code)
	}
	return c.first(func(k Kind) bool { return strings.EqualFold(k.ID, name) })
}

func (c *Catalogue) first(match func(Kind) bool) (Kind, bool) {
	for _, kinds := range [][]Kind{c.Kinds, Own()} {
		if i := slices.IndexFunc(kinds, match); i >= 0 {
			return kinds[i], true
		}
	}
	return Kind{}, false
}

// Versions lists the embedded versions, the oldest first.
func Versions() []string {
	var versions []string
	for _, c := range Releases() {
		versions = append(versions, c.Version)
	}
	return versions
}

// Releases lists the embedded catalogues, the oldest first.
func Releases() []*Catalogue { return slices.Clone(releases()) }

// Release returns an embedded version. Unlike Load it never opens a file, so version may come from
// somebody else's report.
func Release(version string) (*Catalogue, bool) {
	for _, c := range releases() {
		if c.Version == version {
			return c, true
		}
	}
	return nil, false
}

// Load returns an embedded version, or reads an upstream fault_categories.json. "" is Default.
func Load(versionOrFile string) (*Catalogue, error) {
	if c, ok := Release(cmp.Or(versionOrFile, Default)); ok {
		return c, nil
	}
	return loadFile(versionOrFile)
}

//go:embed kinds.json
var kindsJSON []byte

var releases = sync.OnceValue(func() []*Catalogue {
	type names struct{ Name, TestCaseLabel string }
	var data struct {
		Versions []*Catalogue
		Kinds    []struct {
			ID    string
			Codes map[string]int
			names
			Formerly map[string]names
		}
	}
	if err := json.Unmarshal(kindsJSON, &data); err != nil {
		panic(err)
	}
	for _, c := range data.Versions {
		for _, k := range data.Kinds {
			if code, has := k.Codes[c.Version]; has {
				then := cmp.Or(k.Formerly[c.Version], k.names)
				c.Kinds = append(c.Kinds, Kind{k.ID, code, then.Name, then.TestCaseLabel})
			}
		}
		slices.SortFunc(c.Kinds, byCode)
	}
	return data.Versions
})

func byCode(a, b Kind) int { return cmp.Compare(a.Code, b.Code) }
