// Command formats times each importer on the same generated traffic, and prints a Markdown table.
//
//	go run ./cmd/bench/formats -n 1000000
//	go run ./cmd/bench/formats -n 100000 har restest
package main

import (
	"cmp"
	"context"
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
	"runtime/pprof"
	"slices"
	"syscall"
	"time"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

//go:embed read_rows.py
var readRows string

type exchanges = iter.Seq[*run.Exchange]

// sources write traffic at a path, as each tool would have.
var sources = []struct {
	format string
	write  func(path string, all exchanges) error
}{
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
	only := flag.String("import", "", "only import this `recording`, to the folder given as the argument")
	profile := flag.String("cpuprofile", "", "with -import, write a profile to this `file`")
	flag.Parse()
	if *only != "" {
		check(importOnce(*only, flag.Arg(0), *profile))
		return
	}
	check(compare(*n, *rounds, *keep, flag.Args()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func importOnce(path, dest, profile string) error {
	if profile != "" {
		out, err := os.Create(profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(out); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	_, err := importer.Import(context.Background(), []string{path}, dest, importer.Options{Run: run.Options{Force: true}})
	return err
}

func compare(n, rounds int, keep string, chosen []string) error {
	work, err := os.MkdirTemp("", "rejudge-formats-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fmt.Printf("%d exchanges, %d cores\n\n", n, runtime.GOMAXPROCS(0))
	fmt.Println("| Format | MB | Seconds | CPU seconds | MB/s | Peak MiB | Time a byte, HAR = 1 | Python reading the rows |\n|---|---|---|---|---|---|---|---|")
	var harRate float64
	for _, source := range sources {
		if len(chosen) > 0 && !slices.Contains(chosen, source.format) && source.format != "har" {
			continue
		}
		path := filepath.Join(cmp.Or(keep, work), fmt.Sprintf("%s-%d", source.format, n))
		if _, err := os.Stat(path); err != nil {
			if err := source.write(path, traffic.Usual().Exchanges(n, 1)); err != nil {
				return err
			}
		}
		dest := filepath.Join(work, "run")
		ours, err := measure(rounds, self, "-import", path, dest)
		if err != nil {
			return err
		}
		if stored, err := run.Open(dest); err != nil || stored.Len() != int64(n) {
			return cmp.Or(err, fmt.Errorf("%s: %d exchanges were stored", source.format, stored.Len()))
		}
		megabytes, python := float64(size(path))/1e6, ""
		rate := megabytes / ours.wall.Seconds()
		harRate = cmp.Or(harRate, rate)
		if source.format == "restest" || source.format == "restgym" {
			theirs, err := measure(rounds, "python3", "-c", readRows, source.format, path)
			if err != nil {
				return err
			}
			python = fmt.Sprintf("%.2f s (CPU %.2f): %.1fx", theirs.wall.Seconds(), theirs.cpu.Seconds(), theirs.wall.Seconds()/ours.wall.Seconds())
		}
		fmt.Printf("| %s | %.0f | %.2f | %.2f | %.0f | %d | %.1f | %s |\n",
			source.format, megabytes, ours.wall.Seconds(), ours.cpu.Seconds(), rate, ours.peakMiB, harRate/rate, python)
		if keep == "" {
			_ = os.RemoveAll(path)
		}
	}
	return nil
}

type cost struct {
	wall, cpu time.Duration
	peakMiB   int64
}

func measure(rounds int, command ...string) (cost, error) {
	costs := make([]cost, max(rounds, 1))
	for i := range costs {
		c := exec.Command(command[0], command[1:]...)
		c.Stderr = os.Stderr
		began := time.Now()
		if err := c.Run(); err != nil {
			return cost{}, fmt.Errorf("%s: %w", command[0], err)
		}
		costs[i] = cost{time.Since(began), c.ProcessState.UserTime() + c.ProcessState.SystemTime(), c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10}
		if runtime.GOOS == "darwin" {
			costs[i].peakMiB >>= 10
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2], nil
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
