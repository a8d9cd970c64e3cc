//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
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

// cores is how many were busy, on average.
func (c cost) cores() float64 { return c.cpu.Seconds() / c.wall.Seconds() }

func ratio(a, b cost) float64 { return a.wall.Seconds() / b.wall.Seconds() }

func nothing() {}

// measure runs a program several times, each after prepare, and returns the run of median length.
// Exit code 1 means that faults were found.
func (b *bench) measure(prepare func(), command ...string) cost {
	var costs []cost
	for len(costs) < b.rounds && (len(costs) == 0 || costs[0].wall < 20*time.Second) {
		prepare()
		var messages bytes.Buffer
		c := exec.Command(command[0], command[1:]...)
		c.Env, c.Stderr = append(os.Environ(), "REDOCLY_TELEMETRY=off", "REDOCLY_SUPPRESS_UPDATE_NOTICE=true"), &messages
		began := time.Now()
		if err := c.Run(); err != nil && c.ProcessState.ExitCode() != 1 {
			log.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, &messages)
		}
		peak := c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		if runtime.GOOS == "darwin" {
			peak >>= 10
		}
		costs = append(costs, cost{time.Since(began), c.ProcessState.UserTime() + c.ProcessState.SystemTime(), peak})
	}
	return median(costs)
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2]
}

// inTurn runs two of rejudge's commands by turns, because the machine's speed drifts. It returns the
// median of each, and the median ratio of the first to the second.
func (b *bench) inTurn(prepareFirst, prepareSecond func(), first, second []string) (ofFirst, ofSecond cost, factor float64) {
	once := bench{dir: b.dir, rounds: 1}
	firsts, seconds, ratios := make([]cost, b.rounds), make([]cost, b.rounds), make([]float64, b.rounds)
	for i := range ratios {
		firsts[i], seconds[i] = once.rejudge(prepareFirst, first...), once.rejudge(prepareSecond, second...)
		ratios[i] = ratio(firsts[i], seconds[i])
	}
	slices.Sort(ratios)
	return median(firsts), median(seconds), ratios[b.rounds/2]
}

func (b *bench) rejudge(prepare func(), args ...string) cost {
	return b.measure(prepare, append([]string{b.path("rejudge")}, args...)...)
}

func header(cells ...string) {
	row(cells...)
	fmt.Println("|" + strings.Repeat("---|", len(cells)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func times(factor float64) string { return fmt.Sprintf("%.1fx", factor) }
