//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

// race is one job that both rejudge and redocly can do, given a HAR and its document.
type race struct {
	name         string
	ours, theirs func(har, spec string) []string
}

func (b *bench) races() []race {
	return []race{{
		"`analyse`; `drift`",
		func(har, spec string) []string { return []string{"analyse", har, "--spec", spec} },
		func(har, spec string) []string { return []string{"drift", har, "--api", spec} },
	}, {
		"`coverage`; `drift --coverage`",
		func(har, spec string) []string { return []string{"coverage", har, "--spec", spec} },
		func(har, spec string) []string { return []string{"drift", har, "--api", spec, "--coverage"} },
	}, {
		"`mend`; `generate-spec`",
		func(har, _ string) []string { return []string{"mend", har, "--format", "document"} },
		func(har, _ string) []string { return []string{"generate-spec", har} },
	}}
}

// peer sets rejudge beside redocly, on generated HARs and on the real one if one was named.
func (b *bench) peer() {
	const large, stored = 100_000, 1_000_000
	type recording struct{ name, har, spec string }
	recordings := []recording{
		{"2,400 generated", b.input("usual", 2400, 1, ".har"), b.spec()},
		{"100,000 generated", b.input("usual", large, 1, ".har"), b.spec()},
	}
	if b.har != "" {
		recordings = append(recordings, recording{filepath.Base(b.har), b.har, b.harSpec})
	}
	redocly := filepath.Join(b.npm("@redocly/cli"), ".bin", "redocly")
	header("Work", "HAR", "rejudge", "redocly", "Ratio")
	var driftOnLarge cost
	for i, r := range b.races() {
		for k, input := range recordings {
			ours := b.rejudge(r.ours(input.har, input.spec)...)
			theirs := command{line: append([]string{redocly}, r.theirs(input.har, input.spec)...)}
			theirCost, ourCost, factor := b.inTurn(theirs, ours)
			memory := float64(ourCost.peakMiB) / float64(theirCost.peakMiB)
			row(r.name, input.name, ourCost.String(), theirCost.String(), fmt.Sprintf("%s, in %.2f of the memory", times(factor), memory))
			if i == 0 && k == 1 {
				driftOnLarge = theirCost
			}
		}
	}
	run := b.input("usual", stored, 1, "")
	first := b.measure(b.rejudge("analyse", run).afresh(run))
	again := b.measure(b.rejudge("analyse", run, "--catalogue", "0.9.0"))
	rate := func(c cost) string { return times(ratio(driftOnLarge, c)*stored/large) + " its rate" }
	row("A stored million, first time", "", first.String(), "", rate(first))
	row("Again", "", again.String(), "", rate(again))
}

// bodyScan only reads what the facts are worked out from, so no analysis can be quicker.
const bodyScan = "SELECT sum(octet_length(request_bytes)), sum(octet_length(response_bytes)) FROM exchanges"

// shapes times a first analysis of hard traffic, beside bodyScan.
func (b *bench) shapes() {
	header("Traffic", "First analysis", "Beside the scan")
	for _, shape := range traffic.Shapes() {
		n := b.size
		// A thousandth as many replies of 1 MB hold about as many bytes as the usual run.
		if shape.ListBytes > 0 {
			n = max(n/1000, 1)
		}
		run := b.input(shape.Name, n, 1, "")
		first, _, factor := b.inTurn(b.rejudge("analyse", run).afresh(run), b.rejudge("query", bodyScan, run))
		row(shape.Name, first.String(), times(factor))
	}
}

// study sets what a first compare spends on each small run beside the least that any query costs.
func (b *bench) study() {
	const runs = 60
	folder := b.path("study")
	var paths []string
	for i := range runs {
		path := filepath.Join(folder, "api", fmt.Sprint("tool", i%6), fmt.Sprint(i/6))
		check(os.MkdirAll(filepath.Dir(path), 0o777))
		check(traffic.Usual().Store(path, 10, uint64(i), nil))
		paths = append(paths, path)
	}
	compare, least, _ := b.inTurn(b.rejudge("compare", folder).afresh(paths...), b.rejudge("query", "SELECT 1", paths[0]))
	each := compare.cpu.Seconds() / runs
	fmt.Printf("A first compare takes %.3f s of CPU for each run of ten exchanges: %.2f of a bare query's.\n", each, each/least.cpu.Seconds())
}
