package sheet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rejudge/rejudge/analyse/study/internal/sheet"
)

func TestTablesAsTheyAreSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String("api\ttool\tcalls\tshare\r\nshop\té\t1234\t0.5\r\nshop\tb\t\t0.25\r\n")
	for _, text := range []string{
		"api,tool,calls,share\nshop,é,1234,0.5\nshop,b,,0.25\n",
		"\ufeffsep=;\r\nResults;;;\r\n\r\nSUT;Tool;calls;share;\r\nshop;é;1.234;0,5;\r\n;;;;\r\nshop;b;NA;0,25;\r\n",
		"\"\",\"api\",\"tool\",\"calls\",\"share\"\r\"1\",\"shop\",\"é\",\"1,234\",.5\r\"2\",\"shop\",\"b\",NA,2.5E-01",
		"api, tool, version, calls, share\nshop, é, 4.9.5, 1 234, 50%\nshop, b, 4.10.0, -, 25.0 %\n",
		"api;tool;Version;calls;share\nshop;é;14.0;1.234;0,5\nshop;b;4.9.5;;0,25\n",
		"SUT,TOOL,calls,share\nshop,base,0,0\nshop,é,1234,0.5\nshop,b,,0.25\n",
		wide,
	} {
		path := filepath.Join(t.TempDir(), "values.csv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		table, err := sheet.Read(path)
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		got := table.Columns[0].Name
		for _, row := range table.Rows {
			got += fmt.Sprintf(" %s/%s %v", row.Labels["api"], row.Labels["tool"], row.Values)
		}
		if want := "calls shop/é [1234 0.5] shop/b [NaN 0.25]"; got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestWhatIsAmbiguousIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,2":                               "no line names the columns",
		"api,tool,n\nx,y,\"1,234\"":              `line 2, column n: "1,234" may have thousands or decimals`,
		"api;tool;n\nx;y;1.234":                  "may have thousands or decimals",
		"api;tool;n\nx;y;1,234\nx;y;987":         "may have thousands or decimals",
		"api\ttool\tn\nx\ty\t1.234\nx\ty\t987":   "may have thousands or decimals",
		"api\ttool\tn\nx\ty\t1,234\nx\ty\t2,345": "may have thousands or decimals",
		"api,tool,n\nx,y,1,5":                    "line 2 has more cells",
		"api,tool,n\nx,y,1\nx,y,timeout":         `line 3, column n: "timeout" is no number`,
		"api,tool,n\nx,y,1\nx,y,Inf":             "is no number",
		"api;tool;n\nx;y;0,5\nx;y;0.25":          "another decimal mark",
		"api,tool,n\nx,y,5%\nx,y,0.5":            "has no % sign",
		"api,tool,n\nx,y,1\nTotal,,1":            "line 3 has no tool",
		"api,tool,n\nx,cats,1\nx,CATS,1":         `line 2 has the tool "cats" and line 3 has "CATS"`,
		"api,tool,n,N\nx,y,1,2":                  "twice",
		"api,tool,n\nx,caf\xe9,1":                "not UTF-8",
		"api,tool,n\nx,y,1\nx,\"y,2\nx,y":        "line 3",
	} {
		if _, err := sheet.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestThreeDecimalsAreReadWhereTheMarkIsKnown(t *testing.T) {
	for text, want := range map[string]float64{
		"api,tool,n\nx,y,1.234\nx,y,987":           1.234,
		"api\ttool\tn\nx\ty\t0.125\nx\ty\t987":     0.125,
		"api;tool;n\nx;y;0,125":                    0.125,
		"api;tool;n\nx;y;1234,567":                 1234.567,
		"api;tool;n\nx;y;1,2340\nx;y;2,345":        1.234,
		"api\ttool\tn\nx\ty\t1.234\nx\ty\t2.5":     1.234,
		"api\ttool\tn\tm\nx\ty\t1.234\t0,5":        1234,
		"api;tool;n\nx;y;1,234\nx;y;\"1,000,000\"": 1234,
	} {
		table, err := sheet.Parse([]byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := table.Rows[0].Values[0]; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestARowThatSumsUpOthersIsRefused(t *testing.T) {
	const numbered = "api,tool,repetition,n\nx,y,1,10\n"
	for _, text := range []string{
		numbered + "x,y,Average,10",
		numbered + "x,y,,10",
		numbered + "x,y,Mittelwert,10",
		numbered + "x,y,Mean of 3,10",
		numbered + "all,y,NA,10",
		"api,tool,repetition,n\nx,y,monday,10\nx,y,,10",
		"api,tool,repetition,n\nx,y,monday,10\nx,y,avg.,10",
		"api,tool,n\nx,y,10\nAverage,y,10",
	} {
		_, err := sheet.Parse([]byte(text))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "line 3 ") || !strings.Contains(got, "each row is one run") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestRepetitionsNeedNoNumbers(t *testing.T) {
	for _, rows := range []string{"mean-stack,y,monday,1\nmean-stack,y,tuesday,2", "x,y,,1\nx,y,,2"} {
		if _, err := sheet.Parse([]byte("api,tool,repetition,n\n" + rows)); err != nil {
			t.Errorf("%q: %v", rows, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("api;tool;n\nx;y;1.234,5%\nx;y")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := sheet.Parse([]byte(text))
		if err != nil {
			return
		}
		for _, row := range table.Rows {
			if len(row.Values) != len(table.Columns) {
				t.Errorf("line %d has %d values for %d columns", row.Line, len(row.Values), len(table.Columns))
			}
		}
	})
}
