package contract_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/fixture"
)

func samples(tb testing.TB) []string {
	tb.Helper()
	files, _ := filepath.Glob(fixture.Shared(tb, "samples", "openapi", "*.[jy]*"))
	return files
}

func TestEverySampleIsUsable(t *testing.T) {
	parameter := regexp.MustCompile(`\{[^}]*\}`)
	operations := 0
	for _, file := range samples(t) {
		d := load(t, file)
		operations += len(d.Operations)
		router := d.Router(nil)
		for _, o := range d.Operations {
			// Some documents have two templates that differ only in their parameters' names.
			path := parameter.ReplaceAllString(o.Template, "7")
			got := router.Route(o.Method, d.BasePaths[0]+"/"+strings.TrimPrefix(path, "/")).Operation
			if got == nil || parameter.ReplaceAllString(got.Template, "7") != path || o.Line == 0 {
				t.Errorf("%s: %s %s, on line %d, routes to %v", file, o.Method, o.Template, o.Line, got)
			}
		}
	}
	if operations != 1478 {
		t.Errorf("the samples have %d operations, want 1478", operations)
	}
}

// kin-openapi's loader reads the same facts independently, where it takes the document at all.
func TestModelAgreesWithKinOpenAPI(t *testing.T) {
	compared := 0
	for _, file := range samples(t) {
		d := load(t, file)
		if d.Version == "2.0" {
			continue
		}
		theirs, err := openapi3.NewLoader().LoadFromFile(file)
		if err != nil {
			continue
		}
		for _, o := range d.Operations {
			compared++
			other := theirs.Paths.Value(o.Template).GetOperation(o.Method)
			if other.Responses.Len() != len(o.Responses) || (other.RequestBody == nil) != (o.Body == nil) {
				t.Fatalf("%s: %s differs in its responses or body", file, o.Name)
			}
			for _, r := range o.Responses {
				content := other.Responses.Value(r.Status).Value.Content
				for _, m := range r.Content {
					if len(content) != len(r.Content) || (content[m.Name].Schema == nil) != (m.Schema == nil) {
						t.Errorf("%s: %s differs in %s %s", file, o.Name, r.Status, m.Name)
					}
				}
			}
		}
	}
	if compared < 400 {
		t.Errorf("only %d operations were compared", compared)
	}
}

func TestDocumentsOfRecordedRuns(t *testing.T) {
	files, _ := filepath.Glob(fixture.Shared(t, "runs", "*", "expected.json"))
	for _, file := range files {
		var want struct {
			Document, BaseURL string
			Counts            struct{ OperationsDeclared int }
		}
		data, err := os.ReadFile(file)
		if err != nil || json.Unmarshal(data, &want) != nil {
			t.Fatal(file, err)
		}
		d := load(t, filepath.Join(filepath.Dir(file), want.Document))
		origin := strings.TrimSuffix(want.BaseURL, d.BasePaths[0])
		if len(d.Operations) != want.Counts.OperationsDeclared || strings.Count(origin, "/") != 2 {
			t.Errorf("%s: %d operations under %q", file, len(d.Operations), d.BasePaths)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, name := range []string{"gitea-study/openapi.json", "meilisearch-newman/openapi.yaml"} {
		file := fixture.Shared(b, "runs", name)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				load(b, file).Router(nil)
			}
		})
	}
}

func load(tb testing.TB, location string) *contract.Document {
	tb.Helper()
	d, err := contract.Load(tb.Context(), location, contract.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return d
}
