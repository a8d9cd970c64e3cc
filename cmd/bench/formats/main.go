//go:build unix

// Command formats times `rejudge import` of each format on the same generated traffic, and prints a Markdown table.
//
//	go run ./cmd/bench/formats -rejudge ./rejudge -n 1000000
//	go run ./cmd/bench/formats -rejudge ./rejudge -n 100000 har restest
package main

import (
	"cmp"
	_ "embed"
	"flag"
	"fmt"
	"io/fs"
	"iter"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

//go:embed read_rows.py
var readRows string

type exchanges = iter.Seq[*run.Exchange]

// source writes traffic at a path, as one tool would have.
type source struct {
	format string
	write  func(path string, all exchanges) error
}

func (s source) fuzzed() source {
	return source{s.format + "-fuzzed", func(path string, all exchanges) error { return s.write(path, fuzzed(all)) }}
}

var sources = []source{
	{"har", toFile(writeHAR)},
	{"restest", writeRESTest},
	{"restgym", writeRESTgym},
	{"schemathesis-ndjson", toFile(writeNDJSON)},
	{"schemathesis-vcr", toFile(writeVCR)},
	{"mitmproxy", toFile(writeFlows)},
	{"newman", toFile(writeNewman)},
	{"restler", toFile(writeRESTlerLog)},
	{"restler-trace", toFile(writeRESTlerTrace)},
	{"cats", writeCATS},
	{"wfd", toFile(writeWFD)},
}

func main() {
	log.SetFlags(0)
	n := flag.Int("n", 100_000, "how many exchanges; a million take up to 15 GB of disk, one format at a time")
	rounds := flag.Int("rounds", 3, "how often to import each; the median counts")
	keep := flag.String("keep", "", "keep the recordings in this `folder`, and use those already there")
	rejudge := flag.String("rejudge", "rejudge", "the `program` to time")
	flag.Parse()
	check(compare(*rejudge, *n, *rounds, *keep, flag.Args()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func compare(rejudge string, n, rounds int, keep string, chosen []string) error {
	work, err := os.MkdirTemp("", "rejudge-formats-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	fmt.Printf("%d exchanges, %d cores\n\n", n, runtime.GOMAXPROCS(0))
	fmt.Println("| Format | MB | Seconds | CPU seconds | Peak MiB | Beside its peer |\n|---|---|---|---|---|---|")
	b := bench{n, max(rounds, 1), rejudge, cmp.Or(keep, work), filepath.Join(work, "run")}
	for _, s := range sources {
		if err == nil && (len(chosen) == 0 || slices.Contains(chosen, s.format)) {
			err = b.besideHAR(s, sources[0], keep != "")
		}
	}
	if wfd := sources[len(sources)-1].fuzzed(); err == nil && (len(chosen) == 0 || slices.Contains(chosen, wfd.format)) {
		err = b.besideHAR(wfd, sources[0].fuzzed(), keep != "")
	}
	return err
}

// besideHAR times a source beside a HAR of the same traffic.
func (b bench) besideHAR(s, har source, keep bool) error {
	harPath, err := b.recording(har)
	if err != nil {
		return err
	}
	path, err := b.recording(s)
	if err != nil {
		return err
	}
	if !keep && path != harPath {
		defer func() { _ = os.RemoveAll(path) }()
	}
	return b.time(s.format, path, harPath)
}

type bench struct {
	n, rounds          int
	rejudge, dir, dest string
}

func (b bench) recording(s source) (path string, err error) {
	path = filepath.Join(b.dir, fmt.Sprintf("%s-%d", s.format, b.n))
	if _, err = os.Stat(path); err != nil {
		err = s.write(path, traffic.Usual().Exchanges(b.n, 1))
	}
	return path, err
}

// time takes turns with the peer, because the machine's speed drifts. That is Python for a database, and else HAR.
func (b bench) time(format, path, har string) error {
	peer := []string{b.rejudge, "import", har, "-o", b.dest}
	isDatabase := format == "restest" || format == "restgym"
	if isDatabase {
		peer = []string{"python3", "-c", readRows, format, path}
	}
	costs, ratios := make([]cost, b.rounds), make([]float64, b.rounds)
	for i := range costs {
		theirs, err := b.measure(peer...)
		if err == nil {
			costs[i], err = b.measure(b.rejudge, "import", path, "-o", b.dest)
		}
		if err != nil {
			return err
		}
		ratios[i] = costs[i].wall.Seconds() / theirs.wall.Seconds()
	}
	if stored, err := run.Open(b.dest); err != nil || stored.Len() != int64(b.n) {
		return cmp.Or(err, fmt.Errorf("%s: %d exchanges were stored", format, stored.Len()))
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	ours, ratio, bytes := costs[b.rounds/2], slices.Sorted(slices.Values(ratios))[b.rounds/2], float64(size(path))
	beside := fmt.Sprintf("%.1fx HAR's time a byte", ratio*float64(size(har))/bytes)
	if isDatabase {
		beside = fmt.Sprintf("%.1fx as fast as Python", 1/ratio)
	} else if path == har {
		beside = ""
	}
	fmt.Printf("| %s | %.0f | %.2f | %.2f | %d | %s |\n", format, bytes/1e6, ours.wall.Seconds(), ours.cpu.Seconds(), ours.peakMiB, beside)
	return nil
}

type cost struct {
	wall, cpu time.Duration
	peakMiB   int64
}

// measure first deletes the last run, which is no part of the next import.
func (b bench) measure(command ...string) (cost, error) {
	if err := os.RemoveAll(b.dest); err != nil {
		return cost{}, err
	}
	c := exec.Command(command[0], command[1:]...)
	began := time.Now()
	if said, err := c.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", command[0], err, said)
	}
	took := cost{time.Since(began), c.ProcessState.UserTime() + c.ProcessState.SystemTime(), c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10}
	if runtime.GOOS == "darwin" {
		took.peakMiB >>= 10
	}
	return took, nil
}

func size(path string) (bytes int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return err
	})
	return bytes
}
