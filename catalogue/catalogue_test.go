package catalogue_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/catalogue"
)

func Example() {
	for _, version := range []string{"0.7.0", "0.9.0"} {
		c, _ := catalogue.Load(version)
		kind, _ := c.ByID("SCHEMA_INVALID_RESPONSE")
		other, _ := c.ByCode(200)
		fmt.Println(version, kind.Code, other.ID)
	}
	// Output:
	// 0.7.0 101 SECURITY_SQL_INJECTION
	// 0.9.0 200 SCHEMA_INVALID_RESPONSE
}

func release(t *testing.T, version string) *catalogue.Catalogue {
	t.Helper()
	c, err := catalogue.Load(version)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEveryVersionHasItsKindsAndTheOwnOnes(t *testing.T) {
	for version, want := range map[string]int{"0.7.0": 16, "0.8.0": 39, "0.9.0": 44, "0.10.0": 52, "": 52} {
		c := release(t, version)
		if len(c.Kinds) != want {
			t.Errorf("%s has %d kinds, want %d", version, len(c.Kinds), want)
		}
		for _, name := range []string{"F920", "f920", "920", "restest_undeclared_status_code"} {
			if k, _ := c.Find(name); k.ID != catalogue.UndeclaredStatus {
				t.Errorf("%s: %s is %+v", version, name, k)
			}
		}
	}
}

func TestKindsEqualTheReferenceTable(t *testing.T) {
	data, err := os.ReadFile(fixture.Shared(t, "reference", "catalogues.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		cell := strings.Split(line, "\t")
		code, _ := strconv.Atoi(cell[1])
		want := catalogue.Kind{ID: cmp.Or(cell[2], "FAILED_CREATION_SIDE_EFFECTS"), Code: code, Name: cell[3], TestCaseLabel: cell[4]}
		if got, _ := release(t, cell[0]).ByCode(code); got != want {
			t.Errorf("%s: got %+v, want %+v", cell[0], got, want)
		}
	}
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"0.8.0", "0.9.0", "5 0 0 0 39"}, {"0.7.0", "0.8.0", "24 1 14 0 1"}, {"0.10.0", "0.9.0", "0 8 0 0 44"},
	} {
		d := catalogue.Diff(release(t, c.from), release(t, c.to))
		if got := fmt.Sprint(len(d.Added), len(d.Removed), len(d.Moved), len(d.Renamed), d.Unchanged); got != c.want {
			t.Errorf("%s to %s: added, removed, moved, renamed, unchanged are %s, want %s", c.from, c.to, got, c.want)
		}
	}
}

func TestFileWithoutIDsIsTheReleaseItEquals(t *testing.T) {
	for _, want := range catalogue.Releases() {
		kinds := slices.Clone(want.Kinds)
		for i := range kinds {
			kinds[i].ID = ""
		}
		data, _ := json.Marshal(kinds)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		for _, saved := range [][]byte{data, append([]byte("\ufeff"), data...), utf16} {
			path := filepath.Join(t.TempDir(), "catégories de fautes.json")
			if err := os.WriteFile(path, saved, 0o600); err != nil {
				t.Fatal(err)
			}
			if got := release(t, path); got != want {
				t.Errorf("taken for %s, want %s", got.Version, want.Version)
			}
		}
	}
}

func TestFileWithIDsMayRenumber(t *testing.T) {
	c, err := catalogue.Parse([]byte(`[{"code":150,"id":"HTTP_STATUS_500","descriptiveName":"Fell over","group":"G_1XX"}]`))
	if err != nil {
		t.Fatal(err)
	}
	if k, _ := c.ByID("HTTP_STATUS_500"); k.Label() != "F150:Fell over" || !strings.HasPrefix(c.Version, "custom-") {
		t.Errorf("got %s in %s", k.Label(), c.Version)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		``: "not JSON", `[{"code":1`: "not JSON", `{}`: "expected an array", `[]`: "no kinds",
		`[{"code":100,"descriptiveName":"HTTP Status 500"}]`: "has no id",
		`[{"code":920,"id":"A","descriptiveName":"a"}]`:      "left to the tools",
		`[{"id":"A"}]`: "positive code",
		`[{"code":1,"id":"A","descriptiveName":"a"},{"code":1,"id":"B","descriptiveName":"b"}]`: "code 1, which is taken",
		`[{"code":1,"id":"A","descriptiveName":"a"},{"code":2,"id":"A","descriptiveName":"b"}]`: `id "A", which is taken`,
	} {
		if _, err := catalogue.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, err := catalogue.Load("0.6.0"); err == nil || !strings.Contains(err.Error(), "0.7.0, 0.8.0, 0.9.0, 0.10.0") {
		t.Errorf("an unknown version gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`[{"code":1,"id":"A","descriptiveName":"a"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := catalogue.Parse([]byte(text))
		if err != nil {
			return
		}
		for _, k := range c.All() {
			byID, _ := c.ByID(k.ID)
			if byCode, _ := c.ByCode(k.Code); byID != k || byCode != k {
				t.Errorf("%+v does not map one to one", k)
			}
		}
	})
}
