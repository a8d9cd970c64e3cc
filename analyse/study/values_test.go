package study

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func tableOf(t *testing.T, text string) Options {
	t.Helper()
	return Options{Values: filepath.Join(writeFiles(t, map[string]string{"t.csv": text}), "t.csv")}
}

func TestASeedAndARunTogetherNameARepetition(t *testing.T) {
	for _, text := range []string{
		"api,tool,seed,run,x\nshop,a,42,1,1\nshop,a,42,2,2\nshop,b,42,1,3",
		"api,tool,Run,Seed,x\nshop,a,1,42,1\nshop,a,2,42,2\nshop,b,1,42,3",
		"api,tool,seed,run,x\nshop,a,42,1,1\nshop,a,43,1,2\nshop,b,42,1,3",
	} {
		c := compare(t, tableOf(t, text))
		expect(t, c, map[string]string{"x": "1 2 3"})
		if len(c.Metrics) != 1 || c.Runs[0].Repetition != "1" {
			t.Errorf("%q: %d metrics, and the repetition %s", text, len(c.Metrics), c.Runs[0].Repetition)
		}
	}
}

func TestOneRepetitionInTwoRowsIsRefused(t *testing.T) {
	for _, text := range []string{
		"api,tool,seed,run,x\nshop,a,42,1,1\nshop,a,42,1,2\nshop,b,42,1,3",
		"api,tool,rep,x\nshop,a,1,1\nshop,a,01,2\nshop,b,1,3",
	} {
		_, err := Compare(t.Context(), nil, tableOf(t, text))
		if !strings.Contains(fmt.Sprint(err), "lines 2 and 3 are both") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAColumnThatIsNoMetricIsNamed(t *testing.T) {
	o := tableOf(t, "api,tool,mode,x,time\nshop,a,deep,1,0:10:00\nshop,b,deep,2,0:11:00")
	o.By = []string{"tool", "mode"}
	noted(t, compare(t, o), "with no unit (time).")
}
