package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/catalogue"
)

func chosen(t *testing.T, version, checks string) (codes []int, s *Selection) {
	t.Helper()
	c, _ := catalogue.Release(version)
	s, err := Select(Builtin(), []string{checks}, c)
	if err != nil {
		t.Fatal(err)
	}
	newest, _ := catalogue.Release("0.10.0")
	for _, r := range s.Chosen {
		codes = append(codes, r.Number(newest))
	}
	return codes, s
}

func TestReadTextNamesAWrongEncoding(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.sql")
	for data, want := range map[string]string{
		"\xef\xbb\xbfcafé":      "café",
		"\xff\xfec\x00\xe9\x00": "cé",
		"a\ncaf\xe9":            path + ":2: this is not UTF-8",
		"c\x00a\x00":            path + ": it holds NUL bytes",
	} {
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadText(path)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %q, want %q", data, got, want)
		}
	}
}

func TestSelect(t *testing.T) {
	for _, c := range []struct {
		version, checks string
		want            []int
		wire            bool
	}{
		{"0.9.0", "restest", []int{100, 121, 200, 205, 206, 312, 920, 921}, false},
		{"0.7.0", "RESTest,-F920, -921,-noReplyInTime", []int{100, 121, 200, 205, 206}, false},
		{"0.9.0", "restest,F206,-restest,206", []int{206}, true},
		{"0.7.0", "F101", []int{200}, false},
		{"0.9.0", "f101,http_status_500", []int{100, 101}, false},
		{"0.9.0", "-default,+F100", []int{100}, true},
	} {
		if got, s := chosen(t, c.version, c.checks); !slices.Equal(got, c.want) || s.UseWire != c.wire {
			t.Errorf("%s under %s: got %v and wire %t", c.checks, c.version, got, s.UseWire)
		}
	}
	for version, want := range map[string]bool{"0.7.0": false, "0.9.0": false, "0.10.0": true} {
		if got, _ := chosen(t, version, ""); slices.Contains(got, 315) != want || !slices.Contains(got, 121) || slices.Contains(got, 300) {
			t.Errorf("the default set under %s is %v", version, got)
		}
	}
}

func TestBuiltinHeadsAreWhole(t *testing.T) {
	newest, _ := catalogue.Release("0.10.0")
	older, _ := catalogue.Release("0.9.0")
	for _, r := range Builtin() {
		isNew := r.Number(newest) != 0 && r.Number(older) == 0
		isDescribed := r.Undecidable != "" || r.Fault != "" && r.Advice != ""
		if isNew != (r.Since != "") || r.Title == r.ID || !isDescribed {
			t.Errorf("the head of %s lacks something", r.ID)
		}
	}
}

func TestParseErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1":                           "a.sql:1: the rule has no id",
		"-- id: A\nSELECT 1":                 "a.sql:1: the rule has no severity",
		"-- id: A\r\n-- code: 200\r\n":       "a.sql:2: the code 200 clashes",
		"\n-- id: A B":                       `a.sql:2: "A B" is not an id`,
		"-- id: A\n-- id: B":                 "a.sql:2: the id is already given on line 1",
		"-- id: A\n-- severity: fatal":       `a.sql:2: the severity is "fatal"`,
		"-- id: A\n-- threshold x = y: what": "a.sql:2: a threshold is written as",
		"-- refusals: 401 200":               `a.sql:1: "200" is not a status from 400 to 499`,
		"-- needs: luck":                     `a.sql:1: a rule cannot need "luck"`,
	} {
		if _, err := Parse("a.sql", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, r := range Builtin()[:4] {
		f.Add(r.SQL)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := Parse("a.sql", text); err == nil && (!idForm().MatchString(r.ID) || r.Code != 0 && !catalogue.IsToolCode(r.Code)) {
			t.Fatalf("accepted the id %q and the code %d", r.ID, r.Code)
		}
	})
}

func FuzzSettings(f *testing.F) {
	f.Add("checks: [default, -F109]\nthresholds: {no_reply_seconds: 2}\nsuppress:\n- {kind: 920, operation: a, reason: b}\n")
	c, _ := catalogue.Release(catalogue.Default)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseSettings("a.yaml", text)
		if err != nil {
			return
		}
		s.Catalogue = ""
		_, suppressions, _ := s.Apply(Builtin(), nil, c)
		for _, suppression := range suppressions {
			if suppression.Reason == "" {
				t.Fatal("accepted a suppression with no reason")
			}
		}
	})
}
