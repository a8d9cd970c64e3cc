package catalogue

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// largestFile is a hundred times the size of upstream's.
const largestFile = 4 << 20

func loadFile(path string) (*Catalogue, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no catalogue %q: use one of %s, or the path of a fault_categories.json",
			path, strings.Join(Versions(), ", "))
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largestFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s: over %d MiB, so not a fault_categories.json", path, largestFile>>20)
	}
	c, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse reads upstream's fault_categories.json, which does not state its version. A file that equals
// a release is that release. Any other needs an id on every kind.
func Parse(data []byte) (*Catalogue, error) {
	var kinds []Kind
	if err := json.Unmarshal(data, &kinds); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("not JSON at byte %d: %w", syntax.Offset, err)
		}
		return nil, errors.New("not a fault_categories.json: expected an array of kinds, each with a numeric code and a descriptiveName")
	}
	if err := check(kinds); err != nil {
		return nil, err
	}
	slices.SortFunc(kinds, byCode)
	for _, release := range releases() {
		if slices.EqualFunc(kinds, release.Kinds, sameKind) {
			return release, nil
		}
	}
	hash := sha256.New()
	for _, k := range kinds {
		if k.ID == "" {
			return nil, fmt.Errorf("code %d has no id and the file equals none of %s, so its kinds cannot be matched: give every kind its id",
				k.Code, strings.Join(Versions(), ", "))
		}
		_, _ = fmt.Fprintf(hash, "%d %q %q %q\n", k.Code, k.ID, k.Name, k.TestCaseLabel)
	}
	return &Catalogue{Version: fmt.Sprintf("custom-%x", hash.Sum(nil)[:4]), Kinds: kinds}, nil
}

// sameKind forgives an id or a test case label that the file leaves out.
func sameKind(given, released Kind) bool {
	return given.Code == released.Code && given.Name == released.Name &&
		(given.ID == "" || given.ID == released.ID) &&
		(given.TestCaseLabel == "" || given.TestCaseLabel == released.TestCaseLabel)
}

func check(kinds []Kind) error {
	if len(kinds) == 0 {
		return errors.New("the file lists no kinds")
	}
	codes, ids := map[int]bool{}, map[string]bool{}
	for _, k := range Own() {
		ids[k.ID] = true
	}
	for i, k := range kinds {
		switch {
		case k.Code <= 0 || k.Name == "":
			return fmt.Errorf("kind %d needs a positive code and a descriptiveName", i+1)
		case IsToolCode(k.Code):
			return fmt.Errorf("kind %d has code %d, but 900 to 999 are left to the tools: renumber it", i+1, k.Code)
		case codes[k.Code]:
			return fmt.Errorf("kind %d has code %d, which is taken: codes and ids map one to one", i+1, k.Code)
		case k.ID != "" && ids[k.ID]:
			return fmt.Errorf("kind %d has id %q, which is taken: codes and ids map one to one", i+1, k.ID)
		}
		codes[k.Code], ids[k.ID] = true, true
	}
	return nil
}
