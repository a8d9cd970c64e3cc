//go:build unix

package main

import (
	"fmt"
	"strconv"
	"strings"
)

// growth times each command that reads or writes a run, on a tenth of the size and on all of it.
func (b *bench) growth() {
	header("Command", strconv.Itoa(b.size/10), strconv.Itoa(b.size), "CPU, large to small")
	for _, line := range []string{
		"import HAR --spec SPEC -o OUT --force",
		"verify RUN",
		"analyse RUN --checks restest",
		"analyse RUN",
		"analyse RUN --checks all --format html",
		"analyse RUN --baseline OTHER",
		"coverage RUN",
		"mend RUN",
		"explain RUN 1000",
		"query latency RUN",
		"export RUN --where status=500 --format har",
		"compare RUN OTHER",
	} {
		small := b.measure(b.onTraffic(line, b.size/10))
		large := b.measure(b.onTraffic(line, b.size))
		row(fmt.Sprintf("`%s`", line), small.String(), large.String(), times(large.cpu.Seconds()/small.cpu.Seconds()))
	}
}

// onTraffic puts generated traffic in place of the capitals in a command line. Nothing is cached for it.
func (b *bench) onTraffic(line string, exchanges int) command {
	var args, runs []string
	for arg := range strings.FieldsSeq(line) {
		switch arg {
		case "RUN":
			arg = b.input("usual", exchanges, 1, "")
			runs = append(runs, arg)
		case "OTHER":
			arg = b.input("usual", exchanges, 2, "")
			runs = append(runs, arg)
		case "HAR":
			arg = b.input("usual", exchanges, 1, ".har")
		case "SPEC":
			arg = b.spec()
		case "OUT":
			arg = b.path("output")
		}
		args = append(args, arg)
	}
	return b.rejudge(args...).afresh(runs...)
}
