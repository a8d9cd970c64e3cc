package run

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// threeExchanges is a journal whose records are of one length, and whose last byte is not zero.
func threeExchanges() []byte {
	journal := headingBlock(columns())
	for n := range 3 {
		journal = appendBlock(journal, columns(), &Exchange{Target: "/" + strconv.Itoa(n+1), SourceFile: "ab"})
	}
	return journal
}

func countJournal(journal []byte, format int) (n int, torn bool, err error) {
	blocks := newBlockReader(bytes.NewReader(journal), int64(len(journal)))
	err = blocks.exchanges(format, func(*Exchange) error { n++; return nil })
	return n, blocks.torn, err
}

func TestATornTailIsPassedOverAndDamageBeforeItIsNot(t *testing.T) {
	journal, heading := threeExchanges(), len(headingBlock(columns()))
	record := (len(journal) - heading) / 3
	for at := range journal {
		whole := max(0, at-heading) / record
		for name, tail := range map[string][]byte{
			"cut": nil, "zeroed": make([]byte, 4096), "stale": bytes.Repeat([]byte{0xfe, 0xed}, 400),
		} {
			torn := slices.Concat(journal[:at], tail)
			if n, told, err := countJournal(torn, Format); err != nil || n != whole || told != (tail != nil) {
				t.Fatalf("%s at %d: %d exchanges, torn: %t, %v", name, at, n, told, err)
			}
		}
		flipped := bytes.Clone(journal)
		flipped[at] ^= 0x40
		n, told, err := countJournal(flipped, Format)
		if inLast := whole == 2; inLast != (err == nil) || inLast != told || n != whole {
			t.Fatalf("a flipped bit at %d: %d exchanges, torn: %t, %v", at, n, told, err)
		}
	}
}

func TestARunWithATornJournalSaysSo(t *testing.T) {
	w, dir := begun(t, poorDisk(0))
	_, _ = w.Add(numbered(1)), w.Close(false)
	if err := os.WriteFile(journalPath(dir, 1), append(threeExchanges(), make([]byte, 500)...), fileMode); err != nil {
		t.Fatal(err)
	}
	r := openNumbered(t, dir)
	if r.Len() != 3 || r.Torn != 500 || !r.Manifest.CutShort || len(r.Manifest.Source.Gaps) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestWhatAKillLeavesInACompletedRunIsCleared(t *testing.T) {
	w, dir := begun(t, disk{journalBytes, createJournal})
	replaced := filepath.Join(dir, segmentsDir, "000000000001.replaced.parquet")
	err := errors.Join(w.Add(numbered(1)), w.Close(false), os.Mkdir(filepath.Join(dir, journalDir), dirMode),
		os.WriteFile(journalPath(dir, 1), threeExchanges(), fileMode), os.WriteFile(replaced, nil, fileMode))
	if err != nil || openNumbered(t, dir).Len() != 1 {
		t.Fatal(err)
	}
	for _, path := range []string{replaced, filepath.Join(dir, journalDir)} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
}

func FuzzJournal(f *testing.F) {
	old, err := os.ReadFile(journalPath("../../testdata/format-1/killed", 1))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(old[blockHead:4096])
	f.Add(threeExchanges())
	f.Fuzz(func(t *testing.T, data []byte) {
		block := append(make([]byte, blockHead), data...)
		fillHead(block)
		for _, journal := range [][]byte{data, block, slices.Concat(headingBlock(columns()), block)} {
			for format := 1; format <= Format; format++ {
				n, _, err := countJournal(journal, format)
				if _, damaged := errors.AsType[damageAt](err); err != nil && !damaged || n > len(journal) {
					t.Fatalf("%d exchanges, %v", n, err)
				}
			}
		}
	})
}
