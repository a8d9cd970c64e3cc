package migrate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// translate returns the translated file and its record.
func translate(t *testing.T, data []byte, to string, fold bool) ([]byte, migrate.Migration) {
	t.Helper()
	reports, err := migrate.Parse(data, nil)
	if err != nil {
		t.Fatal(err)
	}
	translation, err := migrate.Translate(reports[0], migrate.Options{To: must(catalogue.Load(to)), Fold: fold})
	if err != nil {
		t.Fatal(err)
	}
	if before, after := translation.Before.Total(), translation.After.Total(); before != after && !fold {
		t.Errorf("%d faults became %d", before, after)
	}
	var out bytes.Buffer
	if err := migrate.WriteJSON(&out, []*migrate.Translation{translation}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), translation.Migration
}

// members are a report's top-level members, compacted, without the record of its migration.
func members(data []byte) map[string]string {
	var raw map[string]json.RawMessage
	if err := json.Unmarshal(data, &raw); err != nil {
		panic(err)
	}
	compact := map[string]string{}
	for key, value := range raw {
		var out bytes.Buffer
		_ = json.Compact(&out, value)
		compact[key] = out.String()
	}
	delete(compact, "migration")
	return compact
}

func sameMembers(t *testing.T, what string, got, want []byte) {
	t.Helper()
	a, b := members(got), members(want)
	for key := range b {
		if a[key] != b[key] {
			t.Fatalf("%s: %s is\n%.1500s\nwant\n%.1500s", what, key, a[key], b[key])
		}
	}
	if len(a) != len(b) {
		t.Fatalf("%s: %d members, want %d", what, len(a), len(b))
	}
}

// counts lists a report's kinds as "code:count", with 0 for notInCatalogue.
func counts(data []byte) string {
	var kinds []string
	for _, kind := range must(migrate.Parse(data, nil))[0].Kinds {
		kinds = append(kinds, fmt.Sprintf("%d:%d", kind.Code, kind.Count))
	}
	return strings.Join(kinds, " ")
}

// wfc makes a report with a fault for each category, which is JSON without its braces.
func wfc(tool, version, schema string, categories ...string) []byte {
	var faults []string
	for i, category := range categories {
		faults = append(faults, fmt.Sprintf(`{"operationId":"GET:/pets/{id}","testCaseId":"t%d","faultCategories":[{%s}]}`, i, category))
	}
	return fmt.Appendf(nil, `{"schemaVersion":%q,"toolName":%q,"toolVersion":%q,"faults":{"totalNumber":%d,"foundFaults":[%s]},
		"problemDetails":{"rest":{"evaluatedHttpCalls":70,"endpointIds":["GET:/pets/{id}","GET:/pets"],
		"coveredHttpStatus":[{"endpointId":"GET:/pets/{id}","httpStatus":[500,null]},{"endpointId":"GET:/pets/{id}","httpStatus":[200]}]}}}`,
		schema, tool, version, len(categories), strings.Join(faults, ","))
}
