package importer

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestARecordingHasTheHashThatItsImportStores(t *testing.T) {
	cats, restler, restgym := t.TempDir(), t.TempDir(), t.TempDir()
	write(t, filepath.Join(cats, "Test1.json"), catsSample)
	write(t, filepath.Join(cats, "Test2.json.gz"), gzipped(catsSample))
	write(t, filepath.Join(restler, "network.testing.1.1.txt"), restlerSample)
	write(t, filepath.Join(restler, "network.testing.1.2.txt"), restlerSample)
	makeDatabase(t, filepath.Join(restgym, "results.db"), restgymTable,
		"INSERT INTO interactions VALUES (1, 'GET', '/', '', '', 1, 200, '', '', 2)")
	paths := []string{cats, restler, restgym}
	for _, sample := range samples {
		paths = append(paths, file(t, sample), file(t, gzipped(sample)))
	}
	for _, path := range paths {
		recording, _ := Detect(path)
		got, err := recording.Hashes(t.Context())
		stored := mustImport(t, path).run.Manifest.SourceHashes
		if err != nil || len(stored) != 1 || !slices.Equal(got, stored) {
			t.Errorf("%s: %v, %v; the run has %v", recording.Format, got, err, stored)
		}
	}
}
