// Command replaybench measures rejudge replay beside vegeta, on the same requests. With --send-only
// it does what vegeta does: it reads, sends and stores. Without, it also judges the new run, and in
// the first round the old one.
//
//	go install github.com/tsenart/vegeta/v12@latest
//	go run ./cmd/bench/replaybench -rejudge ./rejudge
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

func main() {
	rejudge := flag.String("rejudge", "rejudge", "the program to measure")
	vegeta := flag.String("vegeta", "vegeta", "the peer")
	requests := flag.Int("requests", 200_000, "requests in the run")
	rounds := flag.Int("rounds", 3, "rounds for each program; the median counts")
	connections := flag.Int("connections", 16, "connections")
	flag.Parse()
	if err := compare(*rejudge, *vegeta, *requests, max(1, *rounds), strconv.Itoa(*connections)); err != nil {
		log.Fatal(err)
	}
}

func compare(rejudge, vegeta string, requests, rounds int, connections string) error {
	dir, err := os.MkdirTemp("", "replaybench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := traffic.Usual().Store(in("run"), requests, 1, nil); err != nil {
		return err
	}
	r, err := run.Open(in("run"))
	if err != nil {
		return err
	}
	api, err := serve(r)
	if err != nil {
		return err
	}
	defer func() { _ = api.Close() }()
	origin := "http://" + api.Addr().String()
	if err := writeTargets(r, origin, in("targets.json")); err != nil {
		return err
	}
	replay := []string{
		rejudge, "replay", in("run"), "--target", origin, "-o", in("replay"), "--force", "--fail-on", "never",
		"--concurrency", connections, "--header", "Authorization: " + credential,
	}
	names := []string{"vegeta attack", "rejudge replay --send-only", "rejudge replay"}
	commands := [][]string{
		{vegeta, "attack", "-format=json", "-lazy", "-targets", in("targets.json"), "-rate=0", "-workers", connections,
			"-max-workers", connections, "-output", in("results.bin")},
		append(slices.Clip(replay), "--send-only"),
		replay,
	}
	rates := make([][]float64, len(commands))
	for range rounds {
		for i, command := range commands {
			cmd := exec.Command(command[0], command[1:]...)
			began := time.Now()
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w\n%s", names[i], err, output)
			}
			sent := api.requests.Swap(0)
			rate := float64(sent) / (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			fmt.Printf("%-26s %8d requests  %7.0f a CPU-second  %5.1f s\n", names[i], sent, rate, time.Since(began).Seconds())
			rates[i] = append(rates[i], rate)
		}
	}
	// Each round is set against its neighbour, because the machine's speed drifts.
	for i := 1; i < len(names); i++ {
		for round, peer := range rates[0] {
			rates[i][round] /= peer
		}
		fmt.Printf("%s: %.2f times vegeta's requests a CPU-second\n", names[i], slices.Sorted(slices.Values(rates[i]))[rounds/2])
	}
	return nil
}

const credential = "Bearer 6a3e9b221eb250de6e79101239eeac16"

// writeTargets writes the run's requests in vegeta's JSON format, the one that can hold their bodies.
func writeTargets(r *run.Run, origin, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	out := bufio.NewWriter(file)
	for x, err := range r.All() {
		if err != nil {
			return err
		}
		target := struct {
			Method string      `json:"method"`
			URL    string      `json:"url"`
			Header http.Header `json:"header"`
			Body   []byte      `json:"body,omitempty"`
		}{x.Method, origin + x.Target, http.Header{}, x.Request.Body}
		for name, value := range x.Request.Headers.All() {
			target.Header.Add(string(name), string(value))
		}
		if target.Header.Del("Host"); target.Header.Get("Authorization") != "" {
			target.Header.Set("Authorization", credential)
		}
		if err := json.NewEncoder(out).Encode(target); err != nil {
			return err
		}
	}
	return out.Flush()
}
