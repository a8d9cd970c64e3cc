//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rejudge/rejudge/analyse/internal/derived"
)

func (b bench) forget() (err error) {
	for i := range b.runs {
		err = errors.Join(err, os.RemoveAll(filepath.Join(b.path(i), derived.Folder)))
	}
	return err
}

func (b bench) facts() []string {
	paths, _ := filepath.Glob(filepath.Join(b.study(), "*", "*", "*", derived.Folder, "facts-*"))
	return paths
}

func (b bench) compare() error {
	var failure error
	step := func(name string, arguments ...string) cost {
		c, err := b.time(append([]string{"compare"}, arguments...)...)
		failure = errors.Join(failure, err)
		fmt.Printf("%-28s %v\n", name, c)
		return c
	}
	var quarter []string
	for i := range b.runs / 4 {
		quarter = append(quarter, b.path(i))
	}
	failure = errors.Join(os.RemoveAll(b.path(b.runs)), b.forget())
	part := step(fmt.Sprintf("first compare, %d runs", len(quarter)), quarter...)
	failure = errors.Join(failure, b.forget())
	first := step(fmt.Sprintf("first compare, %d runs", b.runs), b.study())
	second := step("second compare", b.study())
	step("with a budget", b.study(), "--budget", "time")
	step("as HTML", b.study(), "--format", "html")

	// A run that is judged again gets its facts back.
	for _, path := range b.facts() {
		failure = errors.Join(failure, os.Remove(path))
	}
	failure = errors.Join(failure, b.store(b.runs))
	step("with one run added", b.study())
	judged := len(b.facts())
	perExchange := func(c cost, runs int) float64 { return c.wall.Seconds() * 1e6 / float64(runs*(b.exchanges/b.runs)) }
	fmt.Printf("%.2f µs an exchange on a quarter and %.2f on the whole; the second compare is %.0fx as fast; adding a run judged %d\n",
		perExchange(part, len(quarter)), perExchange(first, b.runs), first.wall.Seconds()/second.wall.Seconds(), judged)
	return errors.Join(failure, os.RemoveAll(b.path(b.runs)))
}
