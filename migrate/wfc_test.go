package migrate_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
)

func TestWorkingOutTheVersion(t *testing.T) {
	const ask = "ask"
	for i, c := range []struct {
		report []byte
		want   string
	}{
		{wfc("Schemathesis", "9.0.0", "0.8.0", `"code":200,"id":"SCHEMA_INVALID_RESPONSE"`), "0.9.0"},
		{wfc("Other", "1", "", `"code":316,"id":"SECURITY_MISSING_HEADERS"`), "0.10.0"},
		{wfc("Schemathesis", "4.31.1", "0.8.0"), "0.9.0"},
		{wfc("EvoMaster", "4.0.0", "0.0.1", `"code":101`), "0.7.0"},
		{wfc("EvoMaster", "6.1.1", "not specified", `"code":200,"context":null`), "0.7.0"},
		{wfc("EvoMaster", "6.2.0", "0.7.0", `"code":101`), "0.8.0"},
		{wfc("EvoMaster", "6.1.2-SNAPSHOT", "0.7.0", `"code":101`), "0.7.0"},
		{wfc("EvoMaster", "6.1.2-SNAPSHOT", "0.7.0", `"code":305`), "0.8.0"},
		{wfc("EvoMaster", "snapshot", "0.8.0", `"code":101`), "0.9.0"},
		{wfc("EvoMaster", "snapshot", "0.10.0", `"code":101`), "0.10.0"},
		{wfc("CATS", "14.0.0", "0.10.0", `"code":100,"id":"HTTP_STATUS_500"`), "0.10.0"},
		{wfc("EvoMaster", "snapshot", "0.6.0", `"code":101`), "0.7.0"},
		{wfc("EvoMaster", "snapshot", "0.7.0", `"code":101`, `"code":209`), "0.7.0"},
		{wfc("EvoMaster", "snapshot", "0.7.0", `"code":101`, `"code":121`), "0.9.0"},
		{wfc("EvoMaster", "snapshot", "0.7.0", `"code":101,"context":"Type: validation.x"`), "0.7.0"},
		{wfc("EvoMaster", "snapshot", "0.7.0", `"code":200,"context":"Type: validation.x"`), "0.8.0"},
		{wfc("EvoMaster", "snapshot", "0.7.0", `"code":100`), "0.7.0"},
		{wfc("EvoMaster", "snapshot", "0.7.0", `"code":100`, `"code":200`), ask},
		{wfc("EvoMaster", "snapshot", "", `"code":209`, `"code":309`), ask},
		{wfc("EvoMaster", "5.0.0", "0.2.0", `"code":309`), ask},
	} {
		reports, err := migrate.Parse(c.report, nil)
		got := fmt.Sprint(err)
		if errors.Is(err, migrate.ErrAmbiguous) && strings.Contains(got, "--from") {
			got = ask
		} else if err == nil && reports[0].How != "" {
			got = reports[0].Catalogue
		}
		if got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestOwnCodesBelongToAToolAndVersion(t *testing.T) {
	for _, c := range []struct{ tool, version, schema, code, want string }{
		{"EvoMaster", "4.0.0", "0.0.1", "903", "113 HTTP_NONWORKING_DELETE"},
		{"EvoMaster", "5.1.0", "0.2.0", "903", "310 SECURITY_HIDDEN_ACCESSIBLE_ENDPOINT"},
		{"EvoMaster", "6.1.2-SNAPSHOT", "0.7.0", "903", "116 HTTP_MISLEADING_CREATE_PUT"},
		{"EvoMaster", "5.0.2", "0.2.0", "950", "950 EVOMASTER_WEB_BROKEN_LINK"},
		{"EvoMaster", "6.0.0", "0.5.1", "950", "101 HTTP_STATUS_NO_NON_STANDARD_CODES"},
		{"EvoMaster", "6.1.0", "0.6.0", "920", "920 EVOMASTER_GQL_ERROR_FIELD"},
		{"EvoMaster", "6.1.0", "0.6.0", "921", "921 EVOMASTER_HTTP_TIMEOUT"},
		{"EvoMaster", "snapshot", "0.6.0", "913", "913 EVOMASTER_SNAPSHOT_913"},
		{"Schemathesis", "4.31.1", "0.8.0", "904", "904 SCHEMATHESIS_INVALID_INPUT_ACCEPTED"},
		{"Other", "1.0", "0.8.0", "920", "920 OTHER_1.0_920"},
	} {
		// Folding must not touch another tool's 920 and 921.
		out, m := translate(t, wfc(c.tool, c.version, c.schema, `"code":`+c.code), "0.9.0", true)
		kind := must(migrate.Parse(out, nil))[0].Kinds[0]
		if got := fmt.Sprint(kind.Code, " ", kind.ID); got != c.want || kind.Code < 900 != (len(m.Moved) == 1 && m.Moved[0].Promoted) {
			t.Errorf("%+v: got %s, %+v", c, got, m.Moved)
		}
	}
}

func TestWFCGoesThereAndBackForEveryPair(t *testing.T) {
	for _, from := range catalogue.Releases() {
		// Three kinds to a fault, so that some faults are split and some leave whole.
		var categories []string
		for i, kind := range from.Kinds {
			category := fmt.Sprintf(`"id":%q,"code":%d`, kind.ID, kind.Code)
			if i%3 == 0 {
				categories = append(categories, category)
			} else {
				categories[len(categories)-1] += "},{" + category
			}
		}
		original := wfc("Other", "1", "0.8.0", categories...)
		for _, to := range catalogue.Releases() {
			there, _ := translate(t, original, to.Version, false)
			for _, kind := range must(migrate.Parse(there, nil))[0].Kinds {
				if want, _ := to.ByID(kind.ID); kind.Code != want.Code {
					t.Errorf("%s to %s: %+v", from.Version, to.Version, kind)
				}
			}
			if strings.Contains(members(there)["faults"], "null") {
				t.Errorf("%s to %s: a fault has no code", from.Version, to.Version)
			}
			back, _ := translate(t, there, from.Version, false)
			stated := fmt.Sprintf(`{"faultCatalogue":{"name":%q,"version":%q},`, catalogue.Name, from.Version)
			sameMembers(t, from.Version+" to "+to.Version, back, append([]byte(stated), original[1:]...))
		}
	}
}

func TestWFCCountsDistinctFaults(t *testing.T) {
	status, shape := `"code":101,"context":"Type: validation.response.status.unknown"`, `"code":101,"context":"Type: validation.response.body"`
	data := bytes.Replace(wfc("EvoMaster", "5.0.0", "0.2.0", status, status, shape, `"code":100`, `"code":100,"context":null`), []byte("operationId"), []byte("endpointId"), 1)
	claim := must(migrate.Parse(data, nil))[0]
	f := claim.Faults[0]
	if claim.Total() != 3 || len(claim.Faults) != 2 || f.Count != 2 || f.Split[catalogue.UndeclaredStatus] != 1 || f.Operation.Key() != "GET /pets/{}" {
		t.Errorf("%+v", claim.Faults)
	}
	if claim.Requests != 70 || *claim.ServerErrors.OperationsAnswering500 != 1 || fmt.Sprint(claim.Operations[0].Statuses) != "[200 500]" ||
		claim.Replies != nil || claim.Measures("SCHEMA_VALIDATION_BYPASS") || len(claim.AsEarlier("").Faults) != 3 {
		t.Errorf("%+v", claim.Claim)
	}
}

// Upstream's sample says schema 0.0.1 but uses the new numbers: believed, it has 529 SQL injections.
func TestUpstreamSample(t *testing.T) {
	path := fixture.Shared(t, "samples", "wfc-report", "report.json")
	if _, err := migrate.Read(path, nil); !errors.Is(err, migrate.ErrAmbiguous) {
		t.Errorf("got %v", err)
	}
	after := must(migrate.TranslateFile(path, "0.8.0", "0.7.0", false))[0].After
	if got := fmt.Sprint(after.Kinds, len(after.Faults), len(after.Operations)); got != "[{SCHEMA_INVALID_RESPONSE 101  529}] 62 67" {
		t.Errorf("got %s", got)
	}
}

func TestAReportThatOnlyCountsItsFaultsKeepsItsTotal(t *testing.T) {
	reports, err := migrate.Parse([]byte(`{"toolName": "EvoMaster", "toolVersion": "4.0.0", "faults": {"totalNumber": 7}}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	to, _ := catalogue.Release("0.9.0")
	translation, err := migrate.Translate(reports[0], migrate.Options{To: to})
	if err != nil {
		t.Fatal(err)
	}
	if after := translation.After; after.Total() != 7 || after.ByOperation || len(after.Measured) > 0 {
		t.Errorf("got %+v", after.Claim)
	}
}

func TestWhatCATSAndWuppieFuzzLookFor(t *testing.T) {
	for _, tool := range []string{"CATS", "WuppieFuzz"} {
		reports, err := migrate.Parse(wfc(tool, "1.0.0", "0.10.0"), nil)
		if err != nil || !reports[0].Measures("HTTP_STATUS_500") || reports[0].Measures("SECURITY_SSRF") {
			t.Errorf("%s: %v, %v", tool, reports, err)
		}
	}
}
