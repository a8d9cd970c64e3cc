//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakMiB   int64
}

func (c cost) String() string { return fmt.Sprintf("%.2f s, %d MiB", c.wall.Seconds(), c.peakMiB) }

func ratio(a, b cost) float64 { return a.wall.Seconds() / b.wall.Seconds() }

// command is a program with its arguments.
type command struct {
	line []string
	// uncached are runs whose derived files are deleted before each try.
	uncached []string
}

func (b *bench) rejudge(args ...string) command {
	return command{line: append([]string{b.path("rejudge")}, args...)}
}

func (c command) afresh(runs ...string) command {
	c.uncached = runs
	return c
}

// once runs the command. Exit code 1 means that faults were found.
func (c command) once() cost {
	for _, run := range c.uncached {
		check(os.RemoveAll(filepath.Join(run, "derived")))
	}
	var messages bytes.Buffer
	process := exec.Command(c.line[0], c.line[1:]...)
	process.Env = append(os.Environ(), "REDOCLY_TELEMETRY=off", "REDOCLY_SUPPRESS_UPDATE_NOTICE=true")
	process.Stderr = &messages
	began := time.Now()
	err := process.Run()
	state := process.ProcessState
	if err != nil && state.ExitCode() != 1 {
		log.Fatalf("%s: %v\n%s", strings.Join(c.line, " "), err, &messages)
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}
	return cost{time.Since(began), state.UserTime() + state.SystemTime(), peak}
}

// measure returns the round of median length.
func (b *bench) measure(c command) cost {
	var costs []cost
	for range b.rounds {
		costs = append(costs, c.once())
	}
	return median(costs)
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2]
}

// inTurn runs two commands by turns, because the machine's speed drifts. It returns the median of
// each, and the median ratio of the first's time to the second's.
func (b *bench) inTurn(first, second command) (ofFirst, ofSecond cost, factor float64) {
	var firsts, seconds []cost
	var ratios []float64
	for i := range b.rounds {
		firsts = append(firsts, first.once())
		seconds = append(seconds, second.once())
		ratios = append(ratios, ratio(firsts[i], seconds[i]))
	}
	slices.Sort(ratios)
	return median(firsts), median(seconds), ratios[b.rounds/2]
}

func header(cells ...string) {
	row(cells...)
	fmt.Println("|" + strings.Repeat("---|", len(cells)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func times(factor float64) string { return fmt.Sprintf("%.1fx", factor) }
