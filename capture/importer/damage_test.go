package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A sector of zero bytes may lie anywhere. What comes before it is kept as it was, and nothing after it.
func TestASectorOfZeroBytes(t *testing.T) {
	shrinkBatches(t, 4096)
	for name, sample := range samples {
		if name == flowsName || name == catsName {
			continue
		}
		long := lengthen(name, sample)
		whole := mustImport(t, file(t, long))
		for at := 2048; at+512 < len(long); at += 23*512 + 1 {
			path := file(t, long[:at]+strings.Repeat("\x00", 512)+long[at+512:])
			_, err := tryImport(t, Options{}, path)
			if err == nil || !strings.Contains(err.Error(), "line ") {
				t.Fatalf("%s zeroed at %d: %v", name, at, err)
			}
			if want := fmt.Sprintf("byte %d: %v", at, errZeroed); name == wfdName && !strings.Contains(err.Error(), want) {
				t.Errorf("%s zeroed at %d: %v", name, at, err)
			}
			got, err := tryImport(t, Options{Partial: true}, path)
			if err != nil || !got.run.Manifest.CutShort || got.Stored >= whole.Stored {
				t.Fatalf("%s zeroed at %d, in part: %d exchanges, %v", name, at, got.Stored, err)
			}
			for i, x := range got.exchanges {
				if x.Target != whole.exchanges[i].Target || x.Status != 0 && sketch(x) != sketch(whole.exchanges[i]) {
					t.Errorf("%s zeroed at %d gave %s", name, at, sketch(x))
				}
			}
		}
	}
}

func TestAFuzzersOwnZeroBytesAreKept(t *testing.T) {
	mustImport(t, file(t, "status_code,path,method\n400,/a\x00\x00,GET\n")).want(t, "GET /a\x00\x00 - > 400 answered -")
}

func TestACutInsideTheLastLine(t *testing.T) {
	reply := strings.LastIndex(restlerSample, "2027")
	for _, text := range []string{restlerSample + "Generation-2: Ren", restlerSample[:reply+7], restlerSample[:reply+stampLength+7], wfdSample + "500,/a,DEL"} {
		if _, err := tryImport(t, Options{}, file(t, text)); err == nil || !strings.Contains(err.Error(), cutShort) {
			t.Errorf("%q gave %v", text[len(text)-20:], err)
		}
	}
	for text, want := range map[string]int64{strings.TrimSpace(restlerSample): 4, wfdSample + "500,/a,DELETE": 3} {
		if got := mustImport(t, file(t, text)); got.Stored != want {
			t.Errorf("%q gave %d exchanges", text[len(text)-20:], got.Stored)
		}
	}
}

func TestCATSFilesThatAreCompressedOrZeroed(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"Test1.json.gz": gzipped(catsSample), "Test2.json": catsSample, "Test2.json.gz": gzipped(catsSample), "Test3.json.gz": gzipped(catsSample)[:40],
		"Test4.json": strings.Replace(catsSample, `"F"`, `"`+strings.Repeat("\x00", 512)+`"`, 1),
	} {
		write(t, filepath.Join(dir, name), content)
	}
	if got := mustImport(t, dir); got.Stored != 2 || got.Source.Skipped != 2 {
		t.Errorf("%+v", got.Summary)
	}
}

func TestAPipedDatabaseSaysThatItsLogIsMissing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.sqlite")
	_ = makeDatabase(t, path, "PRAGMA journal_mode = WAL", restestTable, "INSERT INTO interaction VALUES (1, '"+interactionSample+"')").Close()
	data, _ := os.ReadFile(path)
	got, err := tryImport(t, Options{Stdin: strings.NewReader(string(data))}, Stdin)
	if err != nil || !strings.Contains(fmt.Sprint(got.Source.Gaps), "-wal") || strings.Contains(fmt.Sprint(mustImport(t, path).Source.Gaps), "-wal") {
		t.Errorf("%v, %v", got.Source.Gaps, err)
	}
}

func TestADatabaseWhosePagesWereMixedUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	_ = makeDatabase(t, path, restgymTable, `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 900)
		INSERT INTO interactions SELECT i, 'GET', '/a', '', '', i, 200, '', zeroblob(90), i FROM n`).Close()
	data, _ := os.ReadFile(path)
	const page = 4096
	copy(data[10*page:], data[9*page:10*page])
	if _, err := tryImport(t, Options{}, file(t, string(data))); err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Error(err)
	}
}

func TestADatabaseWhoseLogWasZeroed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.sqlite")
	_ = makeDatabase(t, path, "PRAGMA journal_mode = WAL", restestTable, "INSERT INTO interaction VALUES (1, '"+interactionSample+"')").Close()
	write(t, path+"-wal", strings.Repeat("\x00", 32+2*(24+4096)))
	if _, err := tryImport(t, Options{}, path); err == nil || !strings.Contains(err.Error(), "byte 0 of its -wal file") {
		t.Error(err)
	}
}

func TestAMissingRESTlerLogIsNamed(t *testing.T) {
	dir := t.TempDir()
	for number, content := range map[int]string{1: restlerSample, 2: restlerSample, 4: restlerSample, 5: "", 6: restlerSample} {
		write(t, filepath.Join(dir, fmt.Sprintf("network.testing.7.%d.txt", number)), content)
	}
	got := mustImport(t, dir)
	if gaps := fmt.Sprint(got.Source.Gaps); !got.Source.Incomplete || strings.Count(gaps, "is missing") != 2 || !strings.Contains(gaps, "before network.testing.7.4.txt") {
		t.Error(gaps)
	}
}
