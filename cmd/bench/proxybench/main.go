// Command proxybench measures rejudge capture beside nginx, which records nothing, and mitmdump -w.
// It reads /proc, and needs nginx and wrk or, with -http2, h2load and openssl.
// Everything runs on loopback.
//
//	go run ./cmd/bench/proxybench -rejudge ./rejudge -mitmdump mitmdump
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

//go:embed load.lua
var loadScript []byte

type bench struct {
	rejudge, mitmdump            string
	seconds, rounds, connections int
	many                         int64
	http2                        bool

	dir string
	api *server
	// secureAddress is where the API takes HTTP/2 over TLS. It is set only with http2.
	secureAddress string
}

func main() {
	var b bench
	flag.StringVar(&b.rejudge, "rejudge", "rejudge", "the program to measure")
	flag.StringVar(&b.mitmdump, "mitmdump", "mitmdump", "the peer that records; empty to leave it out")
	flag.IntVar(&b.seconds, "seconds", 5, "length of each round")
	flag.IntVar(&b.rounds, "rounds", 3, "rounds for each proxy; the median counts")
	flag.IntVar(&b.connections, "connections", 16, "client connections")
	flag.Int64Var(&b.many, "many", 5_000_000, "requests over which memory is watched; 0 leaves out the memory figures")
	flag.BoolVar(&b.http2, "http2", false, "speak HTTP/2 over TLS on both sides, which leaves out nginx as a proxy")
	flag.Parse()
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	if b.dir, err = os.MkdirTemp("", "proxybench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	if err := os.WriteFile(filepath.Join(b.dir, "load.lua"), loadScript, 0o600); err != nil {
		return err
	}
	if b.http2 {
		b.secureAddress, err = freeAddress()
		if err = errors.Join(err, prepareHTTP2(b.dir)); err != nil {
			return err
		}
	}
	if b.api, err = nginxAPI(b.dir, b.secureAddress); err != nil {
		return err
	}
	defer b.api.Stop()
	if b.rounds > 0 {
		err = b.cpu()
	}
	if err != nil || b.many == 0 {
		return err
	}
	if b.http2 {
		return b.manyRequests()
	}
	return errors.Join(b.manyRequests(), b.hugeReply())
}

func (b *bench) runDir() string { return filepath.Join(b.dir, "run") }

func (b *bench) start(name string) (*server, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	target := "http://" + b.api.Address
	if b.http2 {
		target = "https://" + b.secureAddress
	}
	switch name {
	case "nginx":
		return nginxProxy(b.dir, b.api.Address)
	case "mitmdump":
		host, port, _ := net.SplitHostPort(address)
		return launch(address, b.mitmdump, "-q", "--mode", "reverse:"+target, "--listen-host", host, "-p", port,
			"--ssl-insecure", "--set", "confdir="+b.dir, "-w", filepath.Join(b.dir, "flows"))
	default:
		command := []string{b.rejudge, "capture", "--target", target, "--listen", address, "-o", b.runDir(), "--force"}
		if b.http2 {
			command = append(command, "--tls", "--insecure")
		}
		return launch(address, command...)
	}
}

// load returns the number of requests that reached the API.
func (b *bench) load(proxy *server, atOnce int) (int64, error) {
	return countRequests(b.api, func() error {
		defer time.Sleep(200 * time.Millisecond) // for the requests that wrk left on their way
		if b.http2 {
			return b.h2load(proxy.Address, atOnce).Run()
		}
		return exec.Command("wrk", "-t1", "-c", strconv.Itoa(b.connections), "-d", strconv.Itoa(b.seconds),
			"-s", filepath.Join(b.dir, "load.lua"), "http://"+proxy.Address, "--", strconv.Itoa(atOnce)).Run()
	})
}

func (b *bench) cpu() error {
	names := []string{"nginx", "rejudge"}
	if b.http2 {
		names = names[1:]
	}
	if b.mitmdump != "" {
		names = append(names, "mitmdump")
	}
	micros := map[string][]float64{}
	var sent int64
	for range b.rounds {
		for _, name := range names {
			proxy, err := b.start(name)
			if err != nil {
				return err
			}
			requests, err := b.load(proxy, 1)
			each := float64(proxy.Stop().Microseconds()) / float64(requests)
			if err != nil {
				return err
			}
			fmt.Printf("%-9s %8d requests  %7.1f µs of CPU each\n", name, requests, each)
			if micros[name] = append(micros[name], each); name == "rejudge" {
				sent = requests
			}
		}
	}
	// Each round is set against its neighbour, because the machine's speed drifts.
	median := func(name, peer string) float64 {
		ratios := slices.Clone(micros[name])
		for i := range ratios {
			ratios[i] /= micros[peer][i]
		}
		return slices.Sorted(slices.Values(ratios))[b.rounds/2]
	}
	if !b.http2 {
		fmt.Printf("CPU a request: %.2f times nginx's\n", median("rejudge", "nginx"))
	}
	if b.mitmdump != "" {
		fmt.Printf("CPU a request: 1/%.0f of mitmdump's\n", median("mitmdump", "rejudge"))
	}
	return b.disk(sent)
}

// stored opens the last run, and demands a row for each request that the API counted. When wrk hangs up
// on a pipeline, the API never reads the last requests in it, so only rows with no reply may be over.
func (b *bench) stored(sent int64) (*run.Run, error) {
	r, err := run.Open(b.runDir())
	if err != nil {
		return nil, err
	}
	var unanswered int64
	for x, err := range r.All("outcome") {
		if err != nil {
			return nil, err
		}
		if x.Outcome == run.Failed {
			unanswered++
		}
	}
	fmt.Printf("rows: %d stored, %d of them with no reply; %d requests at the API\n", r.Len(), unanswered, sent)
	if over := r.Len() - sent; over < 0 || over > unanswered {
		return nil, errors.New("the two differ")
	}
	return r, r.Verify()
}

func (b *bench) disk(sent int64) error {
	r, err := b.stored(sent)
	if err != nil {
		return err
	}
	var ours float64
	for _, s := range r.Manifest.Segments {
		ours += float64(s.Size) / float64(r.Len())
	}
	theirs, err := restestBytesPerRow(r, filepath.Join(b.dir, "run.sqlite"))
	fmt.Printf("disk: %.0f bytes a row, 1/%.0f of the %.0f in RESTest's layout\n", ours, theirs/ours, theirs)
	return err
}

// manyRequests pipelines them, to get there sooner.
func (b *bench) manyRequests() error {
	proxy, err := b.start("rejudge")
	if err != nil {
		return err
	}
	defer proxy.Stop()
	var sent int64
	for sent < b.many {
		requests, err := b.load(proxy, 16)
		if err != nil {
			return err
		}
		sent += requests
		fmt.Printf("memory: %d MiB at most after %d requests\n", proxy.PeakMiB(), sent)
	}
	proxy.Stop()
	_, err = b.stored(sent)
	return err
}

func (b *bench) hugeReply() error {
	const size = 2 << 30
	path := filepath.Join(b.dir, "huge")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, size)); err != nil {
		return err
	}
	proxy, err := b.start("rejudge")
	if err != nil {
		return err
	}
	defer proxy.Stop()
	reply, err := http.Get("http://" + proxy.Address + "/files/huge")
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	for range 4 {
		if _, err := io.CopyN(io.Discard, reply.Body, size/4); err != nil {
			return err
		}
		fmt.Printf("memory: %d MiB at most after another 512 MiB of one reply\n", proxy.PeakMiB())
	}
	proxy.Stop()
	_, err = b.stored(1)
	return err
}
