package study

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/report/comparison"
)

func TestAFolderOfDocumentsAndTheTablesOverAllAPIs(t *testing.T) {
	const head = `"status_code","path","method"` + "\n"
	dir := writeFiles(t, map[string]string{
		"logs/shop__a__1__minlog.csv": head + "200,/v1/a,GET\n500,/v1/c,GET\n",
		"logs/shop__b__1__minlog.csv": head + "200,/v1/c,GET\n",
		"logs/zoo__a__1__minlog.csv":  head + "500,/z,GET\n",
		"logs/zoo__b__1__minlog.csv":  head + "200,/z,GET\n",
		"openapi/shop.yaml":           document,
		"openapi/zoo.json":            `{"openapi":"3.0.3","paths":{"/z":{"get":{"responses":{"default":{}}}}}}`,
		"few/shop.yml":                document,
		"twice/shop.yml":              document,
		"twice/Shop.json":             "{}",
	})
	logs := filepath.Join(dir, "logs", "*")
	in := func(folder string) Options {
		return Options{Judging: analyse.Options{Spec: filepath.Join(dir, folder)}}
	}

	c := compare(t, in("openapi"), logs)
	expect(t, c, map[string]string{comparison.Share2xx: "0.3333 0.3333 0 1"})
	if got := fmt.Sprint(c.Metric(operations2xx).Overall.Standings); got != "[{a 0.5 1 0} {b 1 2 1}]" {
		t.Errorf("best: %s", got)
	}
	if got := fmt.Sprint(c.Kinds[0].ID, c.Kinds[0].Totals); got != "HTTP_STATUS_500[{a 2 2 2} {b 0 2 0}]" {
		t.Errorf("kinds: %s", got)
	}
	refusals := map[string]string{"few": `no document for the API "zoo"`, "twice": "Shop.json and shop.yml"}
	for folder, want := range refusals {
		_, err := Compare(t.Context(), []string{logs}, in(folder))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

func TestAReportsShareIsOfItsOwnEndpoints(t *testing.T) {
	report := func(status string) string {
		return `{"toolName":"New","toolVersion":"1","schemaVersion":"0.8.0","faults":{"foundFaults":[]},
			"problemDetails":{"rest":{"endpointIds":["GET:/a","GET:/b","GET:/c","GET:/d"],
			"coveredHttpStatus":[{"endpointId":"GET:/a","httpStatus":[` + status + `]}]}}}`
	}
	dir := writeFiles(t, map[string]string{
		"shop/new/1/report.json": report("201"), "shop/new/2/report.json": report("404"),
	})
	expect(t, compare(t, Options{}, dir), map[string]string{comparison.Share2xx: "0.25 0"})
}
