package discover

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

const untimedLog = "status_code,path,method\n200,/a,GET\n"

// har gives each path a recording of its own.
func har(creator, path string) string {
	return fmt.Sprintf(`{"log": {"creator": {"name": %q}, "entries": [{"startedDateTime": "2026-01-01T00:00:00Z",
		"request": {"method": "GET", "url": "http://h/%s"}, "response": {"status": 200}}]}}`, creator, path)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// layOut writes a HAR at each path, in a new working folder. "path=Tool" names the HAR's creator.
func layOut(t *testing.T, files string) (paths []string) {
	t.Chdir(t.TempDir())
	for _, file := range strings.Fields(files) {
		path, creator, _ := strings.Cut(file, "=")
		write(t, path, har(creator, path))
		paths = append(paths, path)
	}
	return paths
}

func store(t *testing.T, recording, dir string) {
	t.Helper()
	if _, err := importer.Import(t.Context(), []string{recording}, dir, importer.Options{}); err != nil {
		t.Fatal(err)
	}
}

// labelsOf returns api:tool:repetition for each input, or the error.
func labelsOf(t *testing.T, layout string, paths ...string) string {
	t.Helper()
	var o Options
	if layout != "" {
		if err := o.Layout.Set(layout); err != nil {
			return err.Error()
		}
	}
	inputs, err := Find(t.Context(), paths, o)
	if err == nil {
		err = CheckLabels(inputs)
	}
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, in := range inputs {
		all = append(all, in.Labels["api"]+":"+in.Labels["tool"]+":"+in.Labels["repetition"])
	}
	return strings.Join(all, " ")
}

// foundPaths lists the inputs under the folder s, or gives the error.
func foundPaths(t *testing.T) string {
	t.Helper()
	inputs, err := Find(t.Context(), []string{"s"}, Options{})
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, in := range inputs {
		all = append(all, filepath.ToSlash(in.Path))
	}
	return strings.Join(all, " ")
}

func TestLabels(t *testing.T) {
	for _, c := range []struct{ files, layout, want string }{
		{"p/a/1/t.har p/b/x/t.har", "", "p:a:1 p:b:x"},
		{"p/a/1.har p/b/run-2.har", "", "p:a:1 p:b:run-2"},
		{"p/a/x.har p/a/y.har", "", "p:a:x p:a:y"},
		{"s/p/a/x.har s/p/a/y.har s/p/b/x.har", "", "the paths do not fit one layout"},
		{"s/p/a/x.har s/p/a/y.har s/p/b/x.har", "api/tool/repetition.har", "p:a:x p:a:y p:b:x"},
		{"s/p/a/1/t.har s/p/b/t.har", "", "the paths do not fit one layout"},
		{"a/p/1/t.har b/p/1/t.har", "<tool>/<api>/<repetition>", "p:a:1 p:b:1"},
		{"p/a/1/out/t.har", "api/tool/repetition/*/*", "p:a:1"},
		{"schemathesis4/p/1/t.har=Schemathesis other/p/1/t.har", "", "p:schemathesis4:1 p:other:1"},
		{"cats/cats/1/t.har=CATS cats/other/1/t.har", "", "cats:cats:1 cats:other:1"},
		{"cats/p/1/t.har=CATS p/newman/1/t.har=newman", "", "was made by CATS, which its path gives as the API"},
		{"st/p/1/t.har=Schemathesis nm/p/1/t.har=newman", "", "their paths give both the tool p"},
		{"st/p/1/t.har=Schemathesis nm/p/1/t.har=newman", "tool/api/repetition", "p:st:1 p:nm:1"},
		{"p/a/1/t.har=mitmproxy p/a/2/t.har=Schemathesis", "", "p:a:1 p:a:2"},
		{"t.har", "tool/tool", "the label tool twice"},
		{"t.har", "pets/cats/1", "neither api nor tool"},
		{"t.har", "api,tool", "between slashes"},
	} {
		if got := labelsOf(t, c.layout, layOut(t, c.files)...); !strings.Contains(got, c.want) {
			t.Errorf("%s as %q: got %s, want %s", c.files, c.layout, got, c.want)
		}
	}
}

func TestFilesThatShareAFolder(t *testing.T) {
	const refused = "holds several recordings"
	for _, c := range []struct{ files, layout, want string }{
		{"s/p/a/1.har s/p/a/run-2.har", "", "p:a:1 p:a:run-2"},
		{"s/p/a.har s/p/b.har", "api/tool.har", "p:a: p:b:"},
		{"s/p/a/1.har s/p/a/1.json", "", refused},
		{"s/p/a/1.har s/p/a/all.har", "", refused},
		{"s/p/a/1/x.har s/p/a/1/y.har", "api/tool/repetition/*", refused},
	} {
		layOut(t, c.files)
		if got := labelsOf(t, c.layout, "s"); !strings.Contains(got, c.want) {
			t.Errorf("%s as %q: got %s, want %s", c.files, c.layout, got, c.want)
		}
	}
}

func TestImportingBesideARecordingChangesNoLabel(t *testing.T) {
	for _, files := range []string{
		"s/p/a/1/t.har s/p/a/2/t.har s/p/b/1/t.har",
		"s/p/a/first/t.har s/p/a/second/t.har s/p/b/first/t.har",
		"s/p/a/1.har s/p/a/2.har s/p/b/1.har",
		"s/p/a/x.har s/p/a/y.har s/p/b/x.har s/p/b/y.har",
	} {
		for _, ending := range []string{".run", "-run1"} {
			paths := layOut(t, files)
			want := labelsOf(t, "", paths...)
			for _, path := range paths {
				store(t, path, strings.TrimSuffix(path, ".har")+ending)
			}
			if got := labelsOf(t, "", "s"); got != want {
				t.Errorf("%s: got %s, want %s", files, got, want)
			}
		}
	}
}

func TestARunInANumberedFolderNeedsNoRecording(t *testing.T) {
	layOut(t, "t.har")
	store(t, "t.har", "s/p/a/1/run")
	store(t, "t.har", "s/p/b/1/run")
	if got := labelsOf(t, "", "s"); got != "p:a:1 p:b:1" {
		t.Error(got)
	}
}

func TestARenamedSourceIsKnownByItsHash(t *testing.T) {
	layOut(t, "s/raw/t.har s/other/t.har")
	store(t, "s/raw/t.har", "s/run")
	if err := os.Rename("s/raw/t.har", "s/raw/renamed"); err != nil {
		t.Fatal(err)
	}
	if got := foundPaths(t); got != "s/other/t.har s/run" {
		t.Error(got)
	}
}

func TestEqualLogsWithNoTimesAreSeparateRepetitions(t *testing.T) {
	layOut(t, "")
	write(t, "s/p/a/1/log.csv", untimedLog)
	write(t, "s/p/a/2/log.csv", untimedLog)
	store(t, "s/p/a/1/log.csv", "s/p/a/1/run")
	const want = "s/p/a/1/run s/p/a/2/log.csv"
	if got := foundPaths(t); got != want {
		t.Error(got)
	}
	if err := os.Remove("s/p/a/1/log.csv"); err != nil {
		t.Fatal(err)
	}
	if got := foundPaths(t); got != want {
		t.Errorf("without the source: %s", got)
	}
}

// storeOld makes a run as releases did before the manifest had a hash of the source.
func storeOld(t *testing.T, recording, dir string) {
	t.Helper()
	w, err := run.Create(dir, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Close(run.Source{Format: "har"}); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(recording)
	if err != nil {
		t.Fatal(err)
	}
	manifest, _ := json.Marshal(run.Manifest{
		Format:   1,
		Source:   run.Source{Format: "har", Files: []string{filepath.Base(recording)}},
		Imported: run.Stamp{Bytes: info.Size()},
	})
	write(t, filepath.Join(dir, run.ManifestName), string(manifest))
}

func TestRunsWithNoHash(t *testing.T) {
	for _, c := range []struct{ files, dir, want string }{
		{"s/p/a/1/t.har s/p/a/2/t.har", "s/p/a/1/run", "s/p/a/1/run s/p/a/2/t.har"},
		{"s/raw/p/a/1/t.har", "s/runs/p/a/1", "s/runs/p/a/1"},
		{"s/p/a/x.har s/p/a/y.har", "s/p/a/stored", "s/p/a/stored s/p/a/y.har"},
		{"t.har s/a/longer/t.har", "s/run", "s/a/longer/t.har s/run"},
		{"s/elsewhere/t.har", "s/run", "s/run may have been imported from"},
	} {
		storeOld(t, layOut(t, c.files)[0], c.dir)
		if got := foundPaths(t); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.files, got, c.want)
		}
	}
}

func TestADamagedRecordingDoesNotDropOutOfAStudy(t *testing.T) {
	for name, content := range map[string]string{
		"a__t__1__minlog.csv":         "500,/a,GET\n",
		"a__t__2__minlog.csv.gz":      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff\x00\x00",
		"TRAFFIC.HAR":                 "",
		"traffic.flows":               "\x00",
		"pets/tool/run-1/started.txt": "",
	} {
		layOut(t, "")
		write(t, filepath.Join("s", name), content)
		write(t, "s/notes.txt", content)
		found := foundPaths(t)
		_, err := importer.Import(t.Context(), []string{found}, "run", importer.Options{})
		if !strings.HasPrefix("s/"+name, found) || err == nil || !strings.HasPrefix(err.Error(), found) {
			t.Errorf("%s was found as %s, and gave %v", name, found, err)
		}
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	layOut(t, "s/a/run-1/traffic elsewhere/traffic")
	write(t, "s/a/run-1/started.txt", "")
	for link, target := range map[string]string{"s/b": "../elsewhere", "s/c": "../elsewhere", "s/loop": "."} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	if got := foundPaths(t); got != "s/a/run-1/traffic s/b/traffic" {
		t.Error(got)
	}
}

func TestAFolderStandsForItsOneRecording(t *testing.T) {
	layOut(t, "out/deep/t.har")
	write(t, "out/access.log", `::1 - - [04/Jan/2027:10:00:00 +0100] "GET / HTTP/1.1" 200 5`)
	var left []string
	note := func(n Note) { left = append(left, filepath.Base(n.Path)) }
	if r, err := Recording("out", "", note); r.Format != "har" || fmt.Sprint(left) != "[access.log]" {
		t.Error(r, left, err)
	}
	write(t, "out/log.csv", untimedLog)
	if _, err := Recording("out", "", note); !strings.Contains(fmt.Sprint(err), "holds 2 recordings") {
		t.Error(err)
	}
	if r, err := Recording("out", "har", note); r.Path != filepath.Join("out", "deep", "t.har") {
		t.Error(r, err)
	}
}

func TestRESTgymTree(t *testing.T) {
	layOut(t, "")
	write(t, "results/pets/a/run-1/results.db", "")
	write(t, "results/pets/b/run-2/results.db", "")
	write(t, "apis/pets/specifications/pets-openapi.json", "{}")
	members, err := Study([]string{"results"})
	want := "[{results/pets/a/run-1 pets/a/run-1 pets} {results/pets/b/run-2 pets/b/run-2 pets}]"
	if got := filepath.ToSlash(fmt.Sprint(members)); got != want {
		t.Fatal(got, err)
	}
	if got := DocumentBeside(members[0].Path); filepath.Base(got) != "pets-openapi.json" {
		t.Errorf("the document is %q", got)
	}
	if got := fmt.Sprint(NamedLabels("pets__tool__8081__minlog.csv.gz")); got != "map[api:pets repetition:8081 tool:tool]" {
		t.Error(got)
	}
}

func TestAFolderOfTheDatasetsLogsIsAStudy(t *testing.T) {
	layOut(t, "s/own/base/1/t.har")
	for _, name := range []string{"p__a__1", "p__a__2", "p__base__3"} {
		write(t, "s/logs/"+name+"__minlog.csv", untimedLog)
		write(t, "s/logs/"+name+"__jacoco.csv", "GROUP,PACKAGE,CLASS\ng,p,C\n")
	}
	write(t, "s/logs/jacoco.xml", "<report/>")
	write(t, "s/logs/lcov.info", "SF:a.js\nLF:1\nend_of_record\n")
	write(t, "s/logs/values.csv", "api,tool,repetition,status\np,a,1,200\n")
	write(t, "s/tests/base/p/3/report.json", "{}")
	write(t, "s/tests/a/p/1/report.json", "{}")
	isReport := func(path string) (Subject, bool) { return Subject{}, filepath.Base(path) == "report.json" }
	inputs, err := Find(t.Context(), []string{"s"}, Options{Comparing: true, Report: isReport})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, in := range inputs {
		got = append(got, filepath.ToSlash(in.Path))
	}
	const want = "s/logs/p__a__1__minlog.csv s/logs/p__a__2__minlog.csv s/own/base/1/t.har s/tests/a/p/1/report.json"
	if strings.Join(got, " ") != want || len(inputs[0].Notes) != 2 {
		t.Error(got, inputs[0].Notes)
	}
	write(t, "s/logs/p__a__1__minlog.csv.gz", untimedLog)
	if got := foundPaths(t); !strings.Contains(got, "holds several recordings") {
		t.Error(got)
	}
}
