package contract_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/run"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(file), 0o700) != nil || os.WriteFile(file, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", file)
		}
	}
	return dir
}

func referringTo(ref string) string {
	return fmt.Sprintf("{openapi: 3.1.0, paths: {/a: {get: {responses: {200: {content: {application/json: {schema: {$ref: %q}}}}}}}}}", ref)
}

// verdictOn judges a body as the first operation's 200, and again after storing the document.
func verdictOn(t *testing.T, d *contract.Document, body string) schema.Verdict {
	t.Helper()
	stored, err := contract.Parse(d.Source)
	if err != nil {
		t.Fatal(err)
	}
	var verdicts []schema.Verdict
	for _, d := range []*contract.Document{d, stored} {
		s := d.Operations[0].Response(200).Media("application/json").Schema
		verdicts = append(verdicts, new(schema.Validator).Validate(s, []byte(body), schema.Reply).Verdict)
	}
	if verdicts[0] != verdicts[1] {
		t.Errorf("storing the document changed the verdict: %v", verdicts)
	}
	return verdicts[0]
}

func TestBytesThatAreNotUTF8AreRefusedUnlessStored(t *testing.T) {
	root, drink := referringTo("drink.yaml"), "description: thé\nenum: [caf\xe9, thé]"
	_, err := contract.Load(t.Context(), filepath.Join(folder(t, map[string]string{"api.yaml": root, "drink.yaml": drink}), "api.yaml"), contract.Options{})
	if !strings.Contains(fmt.Sprint(err), "line 2 of drink.yaml is not UTF-8") {
		t.Errorf("loading gave %v", err)
	}
	d, err := contract.Parse(&run.Document{Root: "api.yaml", Files: map[string][]byte{"api.yaml": []byte(root), "drink.yaml": []byte(drink)}})
	if err != nil {
		t.Fatal(err)
	}
	if verdictOn(t, d, `"thé"`) != schema.Valid || len(d.Issues) != 1 || !strings.HasPrefix(d.Issues[0].Message, "line 2 is not UTF-8") {
		t.Errorf("issues %v", d.Issues)
	}
}

func TestSeveralFiles(t *testing.T) {
	dir := folder(t, map[string]string{
		"é api/api.yaml":            "openapi: 3.0.3\npaths:\n  /a: {$ref: paths/a.yaml}\nx-unused: {$ref: unused.json}",
		"é api/paths/a.yaml":        "\nget:\n  responses:\n    200: {content: {application/json: {schema: {$ref: '../my%20types.json#/List'}}}}",
		"é api/my types.json":       `{"List": {"items": {"$ref": "../é api/one.yaml"}}}`,
		"é api/one.yaml":            "type: integer",
		"é api/unused.json":         "{}",
		"é api/never-mentioned.yml": "{}",
	})
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	for _, location := range []string{filepath.Join(dir, "é api", "api.yaml"), server.URL + "/%C3%A9%20api/api.yaml"} {
		d := load(t, location)
		if o := d.Operations[0]; o.File != "paths/a.yaml" || o.Line != 2 || len(d.Source.Files) != 5 || len(d.Issues) > 0 {
			t.Errorf("%s: at %s:%d, with %q and %v", location, o.File, o.Line, slices.Collect(maps.Keys(d.Source.Files)), d.Issues)
		}
		if verdictOn(t, d, "[1]") != schema.Valid || verdictOn(t, d, "[true]") != schema.Invalid {
			t.Errorf("%s: the references were not followed", location)
		}
	}
}

func TestReferencesStayInTheFolderUnlessAllowed(t *testing.T) {
	dir := folder(t, map[string]string{"shared.yaml": "type: integer", "api/.env": "TOKEN=1"})
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/moved.yaml":
			http.Redirect(w, r, "/shared.yaml", http.StatusFound)
			return
		case "/shared.yaml":
			requests.Add(1)
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	defer server.Close()
	root := filepath.Join(dir, "api", "api.yaml")
	if err := os.Symlink("../shared.yaml", filepath.Join(dir, "api", "link.yaml")); err != nil {
		t.Fatal(err)
	}
	write := func(ref string) {
		if err := os.WriteFile(root, []byte(referringTo(ref)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range [][2]string{
		{root, "../shared.yaml"}, {root, "%2E%2E/shared.yaml"}, {root, filepath.Join(dir, "shared.yaml")}, {root, "link.yaml"},
		{root, server.URL + "/shared.yaml"}, {server.URL + "/api/api.yaml", "../shared.yaml"}, {server.URL + "/api/api.yaml", "moved.yaml"},
	} {
		write(c[1])
		requests.Store(0)
		d := load(t, c[0])
		if verdictOn(t, d, "true") != schema.Unusable || requests.Load() > 0 || !strings.Contains(d.Issues[0].Message, "outside the document's folder") {
			t.Errorf("%v: followed, with %v", c, d.Issues)
		}
		d, err := contract.Load(t.Context(), c[0], contract.Options{AllowOutside: true})
		if err != nil || verdictOn(t, d, "true") != schema.Invalid {
			t.Errorf("%v: not followed when allowed: %v", c, err)
		}
	}
	if write(".env"); len(load(t, root).Source.Files) != 1 {
		t.Error("a file that is no part of a document was stored")
	}
}

func TestRefusals(t *testing.T) {
	files := map[string]string{
		"the file is empty": "", "not valid JSON": `{"openapi": "3.0.0", "paths": {`, "a HAR recording": `{"log": {"entries": []}}`,
		"a web page": "<!doctype html>", `no "openapi" or "swagger"`: "[1]", "is not supported": "openapi: 4.0.0",
	}
	for want, text := range files {
		file := filepath.Join(folder(t, map[string]string{"api": text}), "api")
		if _, err := contract.Load(t.Context(), file, contract.Options{}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := contract.Load(t.Context(), server.URL+"/api.json?token=canary", contract.Options{})
	if err == nil || !strings.Contains(err.Error(), "answered 404") || strings.Contains(err.Error(), "canary") {
		t.Errorf("got %v", err)
	}
}
