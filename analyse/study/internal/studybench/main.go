//go:build unix

// Command studybench generates a study and times what a researcher does with it: the first and second
// compare, adding a run, and query against the same SQL straight on the Parquet files. It also times
// RESTgym's bucketing against a direct Python version of its definition.
//
//	go run ./analyse/study/internal/studybench -rejudge ./rejudge -runs 300 -exchanges 30000000
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

type bench struct {
	program, dir    string
	runs, exchanges int
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.program, "rejudge", "rejudge", "the `program` to time")
	flag.StringVar(&b.dir, "dir", "", "keep the study in this `folder`, and use it again next time (default: a temporary one)")
	flag.IntVar(&b.runs, "runs", 30, "how many runs the study has")
	flag.IntVar(&b.exchanges, "exchanges", 3_000_000, "how many exchanges they have together")
	parts := flag.String("only", "compare,query,buckets", "which `parts` to run")
	errorCount := flag.Int("errors", 5000, "how many server errors are bucketed")
	flag.Parse()
	if err := b.run(strings.Split(*parts, ","), *errorCount); err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(parts []string, errorCount int) (err error) {
	if b.runs < 8 || b.exchanges < b.runs {
		return errors.New("a study needs at least 8 runs, and an exchange for each")
	}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "studybench-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(b.dir) }()
	}
	if slices.Contains(parts, "compare") || slices.Contains(parts, "query") {
		err = b.generate()
	}
	if err == nil && slices.Contains(parts, "compare") {
		err = b.compare()
	}
	if err == nil && slices.Contains(parts, "query") {
		err = b.query()
	}
	if err == nil && slices.Contains(parts, "buckets") {
		err = buckets(errorCount)
	}
	return err
}

// study is named for its size, so that one of another size is never taken for it.
func (b bench) study() string {
	return filepath.Join(b.dir, fmt.Sprint(b.runs, "x", b.exchanges/b.runs))
}

// path lays the runs out as six tools and five repetitions on each API.
func (b bench) path(i int) string {
	return filepath.Join(b.study(), fmt.Sprint("api", i/30), fmt.Sprint("tool", i%6), fmt.Sprint(i%30/6))
}

func (b bench) store(i int) error {
	if _, err := os.Stat(b.path(i)); err == nil {
		return nil
	}
	return traffic.Usual().Store(b.path(i), b.exchanges/b.runs, uint64(i), nil)
}

func (b bench) generate() error {
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range b.runs {
		writers.Go(func() error { return b.store(i) })
	}
	err := writers.Wait()
	// rejudge checks a run in full each time until its files have lain unchanged for a moment.
	time.Sleep(2 * time.Second)
	return err
}

// cost is what one command took.
type cost struct {
	wall, cpu time.Duration
	megabytes int64
}

func (c cost) String() string {
	return fmt.Sprintf("%8.3f s, %8.3f s of CPU, %4d MB", c.wall.Seconds(), c.cpu.Seconds(), c.megabytes)
}

func (b bench) time(arguments ...string) (cost, error) {
	var complaints strings.Builder
	command := exec.Command(b.program, arguments...)
	command.Stderr = &complaints
	// Linux starts a child's peak of memory at its parent's, so that is set back first.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	began := time.Now()
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s %s: %w\n%s", b.program, arguments[0], err, &complaints)
	}
	state := command.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}
	return cost{time.Since(began), state.UserTime() + state.SystemTime(), peak}, nil
}
