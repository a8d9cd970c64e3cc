package migrate_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/report"
)

// early is shaped like a report of RESTest 2.0, which has no ids.
const early = `{"tool":{"name":"RESTest","version":"2.0.0"},"faultCatalogue":{"name":"Web Fuzzing Commons","version":"0.8.0"},
 "unknown":{"z":1.50,"a":12345678901234567890,"code":200},"totals":{"faults":5},
 "faultsByCategory":[{"code":200,"label":"F200:x","count":3},{"code":100,"count":2}],
 "faultsByOperation":[{"operation":"GET /pets/{id}","code":200,"count":3},{"operation":"addPet","code":100,"count":2}],
 "findings":[{"category":{"code":200},"summary":"code 200 <b>"}]}`

func Example() {
	reports, _ := migrate.Parse([]byte(early), nil)
	old, _ := catalogue.Load("0.7.0")
	translation, _ := migrate.Translate(reports[0], migrate.Options{To: old})
	for _, move := range translation.Migration.Moved {
		fmt.Println(move.ID, move.From, move.To, move.Count)
	}
	// Output: SCHEMA_INVALID_RESPONSE 200 101 3
}

func TestReportWithoutIDs(t *testing.T) {
	out, m := translate(t, []byte(early), "0.7.0", false)
	got := members(out)
	if got["findings"] != `[{"category":{"code":101,"id":"SCHEMA_INVALID_RESPONSE"},"summary":"code 200 <b>"}]` ||
		got["unknown"] != members([]byte(early))["unknown"] || !strings.Contains(got["faultsByCategory"], "F101:Received") {
		t.Errorf("%s", out)
	}
	if fmt.Sprint(m.NotMeasured) != "[{FAILED_CREATION_SIDE_EFFECTS 104}]" {
		t.Errorf("%v", m.NotMeasured)
	}
	// By way of another version, what the tool counted under is remembered.
	out, m = translate(t, out, "0.9.0", false)
	if len(m.NotMeasured) != 5 || m.CountedUnder != "0.8.0" || counts(out) != "200:3 100:2" {
		t.Errorf("%+v, %s", m, counts(out))
	}
	claim := must(migrate.Parse(out, nil))[0]
	if claim.Measures("HTTP_OTHER_STATUS_5XX") || !claim.Measures("HTTP_STATUS_500") || claim.Faults[0].Operation.Key() != "GET /pets/{}" {
		t.Errorf("%+v", claim.Claim)
	}
}

func TestSettingsSayWhatRESTestMeasured(t *testing.T) {
	claim := must(migrate.Parse([]byte(`{"tool":{"name":"RESTest","version":"2.4.0"},"faultCatalogue":{"version":"0.9.0"},
		"settings":[{"key":"checks.noReplyInTime","value":"false"}],"faultsByCategory":[]}`), nil))[0]
	if len(claim.Measured) != 7 || claim.Measures("SECURITY_CALL_TIMEOUT") {
		t.Errorf("%v", claim.Measured)
	}
}

func TestPetClinicGoesThereAndBack(t *testing.T) {
	original := must(os.ReadFile(fixture.Shared(t, "reference", "restest-2.4-petclinic-counts.json")))
	old, _ := translate(t, original, "0.7.0", false)
	if got := counts(old); got != "920:52503 100:26448 921:18372 102:525 101:362" || bytes.Contains(old, []byte(`"code": 200`)) {
		t.Errorf("under 0.7.0: %s", got)
	}
	back, m := translate(t, old, "0.9.0", false)
	sameMembers(t, "back under 0.9.0", back, original)
	if total := must(migrate.Parse(back, nil))[0].Total(); total != 98_210 || len(m.NotMeasured) != 0 {
		t.Errorf("%d faults; not measured: %v", total, m.NotMeasured)
	}
	folded, m := translate(t, original, "0.9.0", true)
	if got := members(folded); counts(folded) != "200:71237 100:26448 206:525" || !strings.Contains(got["totals"], `"faults":98210,"faultKinds":3`) ||
		!strings.Contains(got["faultsByStatus"], `"statusClass":"4xx","count":22997`) || !strings.Contains(m.Notes[0], "approximate") {
		t.Errorf("folded: %s, %s", counts(folded), got["faultsByStatus"])
	}
}

// randomRows has faults of any kinds of any version, and of a user's own.
func randomRows(random *rand.Rand) report.Rows {
	rows := report.Rows{Provenance: report.Provenance{Settings: map[string]string{}}}
	kinds := append(must(catalogue.Load("0.10.0")).All(), catalogue.Kind{ID: "FAILED_CREATION_SIDE_EFFECTS"}, catalogue.Kind{ID: "MINE"}, catalogue.Kind{ID: "NUMBERED"})
	for _, at := range random.Perm(len(kinds))[:8] {
		id := kinds[at].ID
		rows.Rules = append(rows.Rules, report.Rule{ID: id, Severity: report.Warning, Title: "<" + id + ">", Code: map[string]int{"NUMBERED": 950}[id]})
		rows.NotChecked = append(rows.NotChecked, report.NotCheckedRow{ID: id, Reason: "why", Count: random.Int64N(3)})
		for i, operation := range []string{"", "a", "b"}[:random.IntN(4)] {
			seq := 1 + 3*random.Int64N(5) + int64(i)
			rows.Attempts = append(rows.Attempts, report.AttemptRow{Operation: operation, Status: 500, Count: 99})
			rows.Faults = append(rows.Faults, report.FaultRow{ID: id, Operation: operation, Class: report.Class(200 + 100*random.IntN(4)), Count: 1 + random.Int64N(99), FirstSeq: seq})
			rows.Samples = append(rows.Samples, report.Sample{ID: id, Operation: operation, Exchange: &run.Exchange{Seq: seq, Method: "GET", Target: "/"}})
		}
	}
	return rows
}

func TestTranslatingEqualsJudgingAgainForEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	custom := filepath.Join(t.TempDir(), "fault_categories.json")
	if err := os.WriteFile(custom, []byte(`[{"code":200,"id":"HTTP_STATUS_500","descriptiveName":"Fell over"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	versions := append(catalogue.Versions(), custom)
	for range 2 {
		rows := randomRows(random)
		judged := func(format, version string) []byte {
			var out bytes.Buffer
			c := must(catalogue.Load(version))
			rows.Provenance.Settings["catalogue"] = c.Version
			if err := report.Write(&out, format, report.Build(rows, c), report.Options{}); err != nil {
				t.Fatal(err)
			}
			return out.Bytes()
		}
		for _, from := range versions {
			for _, to := range versions {
				there, _ := translate(t, judged("json", from), to, false)
				sameMembers(t, from+" to "+to, there, judged("json", to))
				back, _ := translate(t, there, from, false)
				sameMembers(t, from+" to "+to+" and back", back, judged("json", from))

				there, _ = translate(t, judged("wfc", from), to, false)
				back, _ = translate(t, there, from, false)
				if got, want := members(back)["faults"], members(judged("wfc", from))["faults"]; got != want {
					t.Fatalf("WFC, %s to %s and back:\n%s\nwant\n%s", from, to, got, want)
				}
			}
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(early, "\n", "\r\n")))
	for _, saved := range []string{"\ufeff" + early, utf16, "[" + early + "," + early + "]"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "report.json")
		if err := os.WriteFile(path, []byte(saved), 0o400); err != nil {
			t.Fatal(err)
		}
		if reports, err := migrate.Read(dir, nil); err != nil || reports[len(reports)-1].Total() != 5 || !migrate.IsReport(path) {
			t.Errorf("%.10q: %v", saved, err)
		}
	}
	if migrate.IsReport(fixture.Path(t, "testdata", "demo", "traffic.har")) {
		t.Error("a HAR was taken for a report")
	}
}

func TestBadReportsAreRefused(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(early, old, replacement, 1) }
	for text, want := range map[string]string{
		"": "empty", early[:200]: "cut short, at byte 200", `{"log":{}}`: "not a fault report", "[null]": "not a fault report", "7": "not a fault report",
		edited(`"count":2`, `"count":"2"`):       "is a JSON string",
		edited(`"code":100`, `"code":121`):       "code 121 has no id and is not a code of catalogue 0.8.0",
		edited(`0.8.0`, `0.99.0`):                "--from",
		edited(`{"code":200}`, `{"code":777}`):   "findings[0]: code 777",
		edited(`"findings":[`, `"findings":[3,`): "findings is not a list of objects",
	} {
		reports, err := migrate.Parse([]byte(text), nil)
		if err == nil {
			_, err = migrate.Translate(reports[0], migrate.Options{To: must(catalogue.Load(""))})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := migrate.Parse([]byte(early), must(catalogue.Load("0.7.0"))); err == nil {
		t.Error("--from overruled what the report states")
	}
}

func FuzzTranslate(f *testing.F) {
	f.Add([]byte(early), true)
	f.Add(wfc("EvoMaster", "6.0.0", "0.5.1", `"code":950`, `"code":101,"context":"x"`), false)
	f.Fuzz(func(t *testing.T, data []byte, fold bool) {
		reports, _ := migrate.Parse(data, nil)
		for _, r := range reports {
			translation, err := migrate.Translate(r, migrate.Options{To: must(catalogue.Load("0.7.0")), Fold: fold})
			if err == nil && !fold && translation.After.Total() != r.Total() {
				t.Errorf("%d faults became %d", r.Total(), translation.After.Total())
			}
		}
	})
}
