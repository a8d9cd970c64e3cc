//go:build unix

// Command bench times rejudge as users run it, beside its peers, and prints Markdown tables.
// docs/performance.md has the method and the current figures. From the root of a checkout:
//
//	go run ./cmd/bench            every suite
//	go run ./cmd/bench peer study some of them
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

type bench struct {
	// dir keeps the program, the peers and the generated traffic from one use to the next.
	dir          string
	size, rounds int
	// har is a real recording, if one was named, and harSpec its document.
	har, harSpec string
}

type suite struct {
	name string
	run  func(*bench)
}

func suites() []suite {
	return []suite{
		{"peer", (*bench).peer},
		{"growth", (*bench).growth},
		{"shapes", (*bench).shapes},
		{"study", (*bench).study},
		{"validator", func(b *bench) { b.delegate("analyse/internal/schema/ajvbench", "-modules", b.npm("ajv")) }},
		{"capture", func(b *bench) {
			b.delegate("cmd/bench/proxybench", "-rejudge", b.path("rejudge"), "-rounds", strconv.Itoa(b.rounds))
		}},
	}
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "rejudge-bench"), "where to keep the peers and the generated traffic")
	flag.IntVar(&b.rounds, "rounds", 3, "how often to run each command; the median counts")
	flag.IntVar(&b.size, "size", 1_000_000, "exchanges in the runs of the growth and shapes suites")
	flag.StringVar(&b.har, "har", "", "a real HAR for the peer suite")
	flag.StringVar(&b.harSpec, "spec", "", "its OpenAPI document")
	generate := flag.Bool("generate", false, "only write traffic, given SHAPE EXCHANGES SEED PATH")
	flag.Parse()
	if *generate {
		check(writeTraffic(flag.Args()))
		return
	}
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(suites(), func(s suite) bool { return s.name == name }) {
			log.Fatalf("there is no suite %q; docs/performance.md lists them", name)
		}
	}
	check(os.MkdirAll(b.dir, 0o777))
	show("go", "build", "-o", b.path("rejudge"), "./cmd/rejudge")
	for _, s := range suites() {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), s.name) {
			fmt.Printf("\n## %s\n\n", s.name)
			s.run(&b)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// show runs a program and lets it write where we do.
func show(command ...string) {
	c := exec.Command(command[0], command[1:]...)
	c.Stdout, c.Stderr = os.Stdout, os.Stderr
	if err := c.Run(); err != nil {
		log.Fatalf("%s: %v", strings.Join(command, " "), err)
	}
}

func (b *bench) delegate(folder string, flags ...string) {
	show(append([]string{"go", "run", "./" + folder}, flags...)...)
}

// npm installs a peer, and returns the folder of modules.
func (b *bench) npm(name string) string {
	modules := b.path("node_modules")
	if _, err := os.Stat(filepath.Join(modules, name)); err != nil {
		show("npm", "install", "--silent", "--prefix", b.dir, name)
	}
	return modules
}
