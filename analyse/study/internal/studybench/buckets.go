//go:build unix

package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/analyse/study/internal/curve"
	"github.com/rejudge/rejudge/analyse/study/internal/unique"
)

//go:embed buckets.py
var direct string

func words(random *rand.Rand, n, vocabulary int) (text string) {
	for range n {
		text += fmt.Sprint(" w", random.IntN(vocabulary))
	}
	return text
}

// trace is one of so many stack traces.
func trace(random *rand.Rand, distinct int) string {
	return words(rand.New(rand.NewPCG(uint64(random.IntN(distinct)), 0)), 80, 2000)
}

func buckets(n int) error {
	for _, load := range []struct {
		name string
		body func(r *rand.Rand, i int) string
	}{
		{"a timestamp in each", func(r *rand.Rand, i int) string {
			return fmt.Sprintf(`{"timestamp":%d,"error":"Internal Server Error","path":"/items/%d"}`, i, r.IntN(100))
		}},
		{"just short of the threshold", func(_ *rand.Rand, i int) string {
			return fmt.Sprintf("could not store row %d of the table at t%[1]d", i)
		}},
		{"few words, shuffled", func(r *rand.Rand, _ int) string { return words(r, 12, 40) }},
		{"200 stack traces", func(r *rand.Rand, i int) string { return fmt.Sprint(i, trace(r, 200)) }},
		{"10 stack traces", func(r *rand.Rand, i int) string { return fmt.Sprint(i, trace(r, 10)) }},
		{"20 messages, repeated", func(r *rand.Rand, _ int) string { return fmt.Sprint("no such column c", r.IntN(20)) }},
	} {
		random, bodies := rand.New(rand.NewPCG(1, 1)), make([]string, n)
		for i := range bodies {
			bodies[i] = load.body(random, i)
		}
		if err := race(load.name, bodies); err != nil {
			return err
		}
	}
	return nil
}

func race(name string, bodies []string) error {
	var count int
	ours, err := best(func() (time.Duration, error) {
		began, s := time.Now(), unique.NewSimilar(unique.RuleFor("", false))
		var failure error
		for i, body := range bodies {
			failure = errors.Join(failure, s.Add(500, []byte(body), curve.Moment{Request: int64(i + 1)}))
		}
		first, err := s.Finish()
		count = len(first)
		return time.Since(began), errors.Join(failure, err, s.Close())
	})
	if err != nil {
		return err
	}
	python := exec.Command("python3", "-c", direct)
	python.Stdin = strings.NewReader(strings.Join(bodies, "\n"))
	answer, err := python.Output()
	if err != nil {
		return fmt.Errorf("python3: %w", err)
	}
	var want int
	var seconds float64
	if _, err := fmt.Sscan(string(answer), &want, &seconds); err != nil || count != want {
		return fmt.Errorf("%s: %d buckets, and Python says %s", name, count, answer)
	}
	fmt.Printf("%-28s %6d buckets in both, %8.4f s against %8.3f s in Python: %.0fx\n", name, count, ours.Seconds(), seconds, seconds/ours.Seconds())
	return nil
}

// best takes the quickest of a few tries.
func best(try func() (time.Duration, error)) (time.Duration, error) {
	var times []time.Duration
	for range 3 {
		took, err := try()
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return slices.Min(times), nil
}
