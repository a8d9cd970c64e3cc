package schema_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/fixture"
)

func compileWith(tb testing.TB, d schema.Dialect, text string, read func(string) ([]byte, error)) *schema.Schema {
	tb.Helper()
	f, err := tree.Parse("schema.json", []byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	c := schema.NewCompiler(tree.NewFiles(f, read), d)
	return c.Compile(f.Root)
}

func compile(tb testing.TB, d schema.Dialect, text string) *schema.Schema {
	tb.Helper()
	s := compileWith(tb, d, text, func(string) ([]byte, error) { return nil, os.ErrNotExist })
	return s
}

func TestJSONSchemaTestSuite(t *testing.T) {
	suite := fixture.Shared(t, "samples", "json-schema-test-suite")
	remote := func(name string) ([]byte, error) {
		if rest, ok := strings.CutPrefix(name, "http://localhost:1234/"); ok {
			return os.ReadFile(filepath.Join(suite, "remotes", rest))
		}
		return nil, errors.New("not one of the suite's remotes")
	}
	for _, draft := range []struct {
		folder  string
		dialect schema.Dialect
		tests   int
	}{{"draft4", schema.Draft4, 618 + 84}, {"draft2020-12", schema.Draft2020, 1299 + 84}} {
		required, _ := filepath.Glob(filepath.Join(suite, "tests", draft.folder, "*.json"))
		optional, _ := filepath.Glob(filepath.Join(suite, "tests", draft.folder, "optional", "*.json"))
		ran := 0
		var v schema.Validator
		for _, file := range append(required, optional...) {
			var groups []struct {
				Description string
				Schema      json.RawMessage
				Tests       []struct {
					Description string
					Data        json.RawMessage
					Valid       bool
				}
			}
			if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &groups) != nil {
				t.Fatal(file, err)
			}
			for _, g := range groups {
				s := compileWith(t, draft.dialect, string(g.Schema), remote)
				for _, c := range g.Tests {
					ran++
					want := map[bool]schema.Verdict{true: schema.Valid, false: schema.Invalid}[c.Valid]
					if got := v.Validate(s, c.Data, schema.Reply); got.Verdict != want {
						t.Errorf("%s/%s: %s: %s: got %+v", draft.folder, filepath.Base(file), g.Description, c.Description, got)
					}
				}
			}
		}
		if ran != draft.tests {
			t.Errorf("%s: ran %d tests, want %d", draft.folder, ran, draft.tests)
		}
	}
}
