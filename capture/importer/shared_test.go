package importer

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rejudge/rejudge/capture/fixture"
)

func TestRealRunsGiveTheirStatuses(t *testing.T) {
	shallow, _ := filepath.Glob(fixture.Shared(t, "runs", "*", "expected.json"))
	for _, path := range shallow {
		type counts struct {
			ByStatus  map[string]int
			EdgeCases struct{ BodyUnreadable int }
		}
		var expected struct {
			Counts     counts
			Recordings map[string]struct{ Counts *counts }
		}
		data, _ := os.ReadFile(path)
		if err := json.Unmarshal(data, &expected); err != nil {
			t.Fatal(err)
		}
		for name, recording := range expected.Recordings {
			want := expected.Counts
			if recording.Counts != nil {
				want = *recording.Counts
			}
			file := filepath.Join(filepath.Dir(path), name)
			got := counts{ByStatus: map[string]int{}}
			for _, x := range mustImport(t, file).exchanges {
				if x.Status == 0 {
					got.ByStatus["noReply"]++
					continue
				}
				if got.ByStatus[strconv.Itoa(x.Status)]++; x.Outcome != "answered" {
					got.EdgeCases.BodyUnreadable++
				}
			}
			if !maps.Equal(got.ByStatus, want.ByStatus) || got.EdgeCases != want.EdgeCases {
				t.Errorf("%s:\n got %v\nwant %v", file, got, want)
			}
		}
	}
}
