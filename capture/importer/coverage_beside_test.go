package importer

import (
	"strings"
	"testing"
)

func TestCodeCoverageBesideARecording(t *testing.T) {
	const (
		lcov = "SF:a.js\nDA:1,1\nDA:2,0\nend_of_record\n"
		log  = "status_code,path,method\n200,/a,GET\n"
		line = `::1 - - [04/Jan/2027:10:00:00 +0100] "GET / HTTP/1.1" 200 5`
	)
	type files = map[string]string
	for _, c := range []struct {
		name  string
		files files
		// imported is stored as the run "run", and gap is "" if the report is used.
		imported, gap string
	}{
		{name: "alone"},
		{name: "a folder of logs", files: files{"logs/server.log": "started"}},
		{name: "a table of the same ending", files: files{"times.csv": "a,b\n1,2\n"}},
		{name: "the server's log", files: files{"access.log": line}},
		{name: "its own run", imported: "1.csv"},
		{name: "named after it", files: files{"2.csv": log, "1.lcov": lcov}},
		{name: "a recording of another ending", files: files{"2.har.gz": ""}, gap: "may be about 2.har.gz"},
		{name: "a recording in a folder", files: files{"2/log.csv": log}, gap: "may be about 2/log.csv"},
		{name: "another's run", files: files{".2.csv": log}, imported: ".2.csv", gap: "may be about run"},
		{name: "a project's folder", files: files{"package.json": "{}"}, gap: "may be about the project's unit tests"},
		{name: "empty", files: files{"lcov.info": ""}, gap: "lcov.info could not be read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, "1.csv", log)
			write(t, "lcov.info", lcov)
			for path, text := range c.files {
				write(t, path, text)
			}
			if c.imported != "" {
				if _, err := Import(t.Context(), []string{c.imported}, "run", Options{}); err != nil {
					t.Fatal(err)
				}
			}
			samples, gaps := CodeCoverageBeside("1.csv")
			isUsed := len(samples) == 1 && samples[0].Line == 0.5
			if isUsed != (c.gap == "") || !strings.Contains(strings.Join(gaps, ""), c.gap) {
				t.Errorf("got %v and the gaps %q", samples, gaps)
			}
		})
	}
}
