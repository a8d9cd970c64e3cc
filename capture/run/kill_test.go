package run

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// TestWriteUntilKilled is the other process of the test below. Its journal files are one block
// long, so that most kills fall within the sealing of one.
func TestWriteUntilKilled(t *testing.T) {
	dir := os.Getenv("WRITE_UNTIL_KILLED")
	if dir == "" {
		t.Skip("only for TestKillsDuringSealing")
	}
	w, err := disk{smallJournal, createJournal}.begin(dir, Options{Scratch: true}, Source{})
	for n := int64(1); err == nil && n < 1e6; n++ {
		if err = w.Add(numbered(n)); n == 200 {
			fmt.Println()
		}
	}
	t.Fatal(err)
}

func TestKillsDuringSealing(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		dir := filepath.Join(t.TempDir(), "run")
		writer := exec.Command(os.Args[0], "-test.run=TestWriteUntilKilled")
		writer.Env = append(os.Environ(), "WRITE_UNTIL_KILLED="+dir)
		out, _ := writer.StdoutPipe()
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = out.Read(make([]byte, 1))
		time.Sleep(time.Duration(rng.IntN(10_000)) * time.Microsecond)
		_, _ = writer.Process.Kill(), writer.Wait()
		if r := openNumbered(t, dir); !r.Manifest.CutShort || r.Live || r.Len() < 100 {
			t.Fatalf("got %d exchanges and %+v", r.Len(), r)
		}
	}
}
