//go:build unix

// Command ajvbench times rejudge's validator beside Ajv, on the same schemas and bodies: one core,
// parsing included, nothing remembered. Both sides report CPU time, and the best of several rounds.
//
//	npm install --prefix /tmp/ajv ajv
//	go run ./analyse/internal/schema/ajvbench -modules /tmp/ajv/node_modules
package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

//go:embed ajv.js
var script string

// job is what both validators are given.
type job struct {
	Schema json.RawMessage `json:"schema"`
	Bodies []string        `json:"bodies"`
	Passes int             `json:"passes"`
	Rounds int             `json:"rounds"`
}

func main() {
	modules := flag.String("modules", "node_modules", "the folder that holds ajv")
	megabytes := flag.Int("megabytes", 20, "how much each round validates")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	fmt.Println("| Schema | Body | rejudge, µs | Ajv, µs | Ratio |\n|---|---|---|---|---|")
	for _, w := range workloads() {
		for _, size := range []int{1 << 10, 20 << 10} {
			j := job{Schema: []byte(w.schema), Bodies: w.bodies(size), Rounds: 7}
			mean := len(strings.Join(j.Bodies, "")) / len(j.Bodies)
			j.Passes = max(1, *megabytes<<20/mean/len(j.Bodies))
			ours, err := timeRejudge(j)
			if err != nil {
				log.Fatal(err)
			}
			theirs, err := timeAjv(j, *modules)
			if err != nil {
				log.Fatal(err)
			}
			fmt.Printf("| %s | %.1f KB | %.2f | %.2f | %.1fx |\n", w.name, float64(mean)/1024, ours, theirs, theirs/ours)
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// timeRejudge returns microseconds for each body, as timeAjv does.
func timeRejudge(j job) (float64, error) {
	file, err := tree.Parse("schema.json", j.Schema)
	if err != nil {
		return 0, err
	}
	s := schema.NewCompiler(tree.NewFiles(file, os.ReadFile), schema.OpenAPI30).Compile(file.Root)
	var bodies [][]byte
	for _, body := range j.Bodies {
		bodies = append(bodies, []byte(body))
	}
	var v schema.Validator
	best := time.Duration(math.MaxInt64)
	for range j.Rounds {
		start := cpuTime()
		for range j.Passes {
			for _, body := range bodies {
				if r := v.Validate(s, body, schema.Reply); r.Verdict != schema.Valid {
					return 0, fmt.Errorf("a generated body is not valid: %+v", r)
				}
			}
		}
		best = min(best, cpuTime()-start)
	}
	return float64(best.Microseconds()) / float64(j.Passes*len(bodies)), nil
}

func timeAjv(j job, modules string) (float64, error) {
	input, err := json.Marshal(j)
	if err != nil {
		return 0, err
	}
	node := exec.CommandContext(context.Background(), "node", "-e", script)
	node.Env, node.Stdin, node.Stderr = append(os.Environ(), "NODE_PATH="+modules), bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	if err != nil {
		return 0, fmt.Errorf("running Ajv from %s: %w", modules, err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
}
