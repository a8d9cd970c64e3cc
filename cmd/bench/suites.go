//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

// bodyScan is the floor: a query that only reads what the facts are worked out from.
const bodyScan = "SELECT sum(octet_length(request_bytes)), sum(octet_length(response_bytes)) FROM exchanges"

// mainJob sets RESTest's eight checks beside redocly drift.
func (b *bench) mainJob() {
	redocly := filepath.Join(b.npm("@redocly/cli"), ".bin", "redocly")
	header("Work", "rejudge", "redocly drift", "Ratio")
	var peer cost
	const peerExchanges, stored = 100_000, 1_000_000
	for _, n := range []int{2400, peerExchanges} {
		har := b.input("usual", n, 1, ".har")
		ours := b.rejudge(nothing, "analyse", har, "--spec", b.spec(), "--checks", "restest")
		peer = b.measure(nothing, redocly, "drift", har, "--api", b.spec())
		row(fmt.Sprintf("A HAR of %d exchanges", n), ours.String(), peer.String(),
			fmt.Sprintf("%s, in %.2f of the memory", times(ratio(peer, ours)), float64(ours.peakMiB)/float64(peer.peakMiB)))
	}
	run := b.input("usual", stored, 1, "")
	usual, first, factor := b.inTurn(forget(run), forget(run), []string{"analyse", run}, []string{"analyse", run, "--checks", "restest"})
	again := b.rejudge(nothing, "analyse", run, "--checks", "restest", "--catalogue", "0.8.0")
	row("A stored run of a million, first time", first.String(), "", times(ratio(peer, first)*stored/peerExchanges)+" the exchanges a second")
	row("Again, under another catalogue", again.String(), "", times(ratio(peer, again)*stored/peerExchanges)+" the exchanges a second")
	row("The default checks, first time", usual.String(), "", times(factor)+" the eight checks' time")
}

func (b *bench) sizeHeader(first string) {
	cells := []string{first}
	for _, n := range b.sizes {
		cells = append(cells, strconv.Itoa(n))
	}
	header(cells...)
}

// commands times every command that reads or writes a run, and every output format.
func (b *bench) commands() {
	b.sizeHeader("Command")
	out := b.path("output")
	each := func(title string, fresh bool, args ...string) {
		cells := []string{title}
		for _, n := range b.sizes {
			inputs := map[string]func() string{
				"RUN": func() string { return b.input("usual", n, 1, "") }, "OTHER": func() string { return b.input("usual", n, 2, "") },
				"HAR": func() string { return b.input("usual", n, 1, ".har") }, "SPEC": b.spec, "OUT": func() string { return out },
			}
			var line, runs []string
			for _, arg := range args {
				if input := inputs[arg]; input != nil {
					if arg = input(); arg != out && filepath.Ext(arg) == "" {
						runs = append(runs, arg)
					}
				}
				line = append(line, arg)
			}
			if !fresh {
				runs = nil
			}
			cells = append(cells, b.rejudge(func() { forget(runs...)(); check(os.RemoveAll(out)) }, line...).String())
		}
		row(cells...)
	}
	each("import a HAR", false, "import", "HAR", "--spec", "SPEC", "-o", "OUT")
	each("verify", false, "verify", "RUN")
	each("analyse, eight checks", true, "analyse", "RUN", "--checks", "restest")
	each("analyse, all checks", true, "analyse", "RUN", "--checks", "all")
	each("analyse, default checks", true, "analyse", "RUN")
	for _, format := range []string{"text", "json", "html", "junit", "sarif", "markdown", "wfc"} {
		each("analyse again, as "+format, false, "analyse", "RUN", "--format", format)
	}
	each("analyse again, with a baseline", false, "analyse", "RUN", "--baseline", "OTHER")
	each("explain one exchange", false, "explain", "RUN", "1000")
	each("query latency", false, "query", "latency", "RUN")
	for _, format := range []string{"table", "csv", "json", "parquet"} {
		each("query every row, as "+format, false, "query", "SELECT seq, method, url, status, elapsed_ms FROM exchanges", "RUN", "--format", format)
	}
	for _, format := range []string{"har", "ndjson", "curl", "run"} {
		each("export the 500s, as "+format, false, "export", "RUN", "--where", "status = 500", "--format", format, "-o", "OUT")
	}
	each("compare two runs", true, "compare", "RUN", "OTHER")
	for _, format := range []string{"text", "json", "csv", "markdown", "latex", "html"} {
		each("compare again, as "+format, false, "compare", "RUN", "OTHER", "--format", format)
	}
	report := b.path("report.json")
	b.rejudge(nothing, "analyse", b.input("usual", b.sizes[len(b.sizes)-1], 1, ""), "--format", "json", "-o", report, "--force")
	each("migrate the largest run's report", false, "migrate", report, "--to", "0.7.0", "--format", "json")
	each("catalogue diff", false, "catalogue", "diff", "0.8.0", "0.9.0")
	check(os.RemoveAll(out))
}

// shapes times a first analysis of hard traffic.
func (b *bench) shapes() {
	b.eachShape("Traffic (default checks; cores busy)", func(run string) string {
		c := b.rejudge(forget(run), "analyse", run)
		return fmt.Sprintf("%s; %.1f", c, c.cores())
	})
}

// floor sets a first analysis beside bodyScan.
func (b *bench) floor() {
	b.eachShape("Traffic (eight checks / scan)", func(run string) string {
		first, scan, factor := b.inTurn(forget(run), nothing, []string{"analyse", run, "--checks", "restest"}, []string{"query", bodyScan, run})
		return fmt.Sprintf("%.2f / %.2f s = %s", first.wall.Seconds(), scan.wall.Seconds(), times(factor))
	})
}

func (b *bench) eachShape(title string, cell func(run string) string) {
	b.sizeHeader(title)
	for _, shape := range traffic.Shapes() {
		cells := []string{shape.Name}
		for _, n := range b.sizes {
			// A thousandth as many replies of 1 MB hold about as many bytes as the usual run.
			if shape.ListBytes > 0 {
				n, cells[0] = max(n/1000, 1), shape.Name+", a thousandth as many"
			}
			cells = append(cells, cell(b.input(shape.Name, n, 1, "")))
		}
		row(cells...)
	}
}

// otherSizes times the importers and replay once at each size.
func (b *bench) otherSizes() {
	for _, n := range b.sizes {
		b.delegate("formats", "-rejudge", b.path("rejudge"), "-n", strconv.Itoa(n), "-rounds", "1")
		b.delegate("replaybench", "-rejudge", b.path("rejudge"), "-requests", strconv.Itoa(n), "-rounds", "1")
	}
}

// scale shows how time and memory grow.
func (b *bench) scale() {
	header("Exchanges", "Eight checks", "Default checks")
	for _, n := range []int{100_000, 1_000_000, 10_000_000} {
		run := b.input("usual", n, 1, "")
		row(strconv.Itoa(n), b.rejudge(forget(run), "analyse", run, "--checks", "restest").String(), b.rejudge(forget(run), "analyse", run).String())
	}
	for _, n := range []int{1_000_000, 10_000_000} {
		run := b.input("usual", n, 1, "")
		fmt.Printf("\nThe default checks on %d with --memory 512MB: %s\n", n, b.rejudge(forget(run), "analyse", run, "--memory", "512MB"))
	}
}
