//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

// input returns the path of some generated traffic: a run, or with the ending ".har" a HAR.
// Another process writes it, because a child's peak memory is never reported as less than its parent's.
func (b *bench) input(shape string, exchanges, seed int, ending string) string {
	path := b.path(fmt.Sprintf("%s-%d-%d%s", shape, exchanges, seed, ending))
	if _, err := os.Stat(path); err != nil {
		self, err := os.Executable()
		check(err)
		show(self, "-generate", shape, strconv.Itoa(exchanges), strconv.Itoa(seed), path)
	}
	return path
}

func (b *bench) spec() string {
	path := b.path("openapi.json")
	check(os.WriteFile(path, traffic.Usual().Document(), 0o666))
	return path
}

func writeTraffic(args []string) error {
	var exchanges int
	var seed uint64
	if len(args) != 4 {
		return errors.New("-generate takes SHAPE EXCHANGES SEED PATH")
	}
	if _, err := fmt.Sscan(args[1]+" "+args[2], &exchanges, &seed); err != nil {
		return err
	}
	path := args[3]
	for _, shape := range traffic.Shapes() {
		if shape.Name != args[0] {
			continue
		}
		if !strings.HasSuffix(path, ".har") {
			return shape.Store(path, exchanges, seed, map[string]string{"api": shape.Name, "tool": fmt.Sprint("tool", seed)})
		}
		file, err := os.Create(path + ".part")
		if err != nil {
			return err
		}
		return errors.Join(traffic.WriteHAR(file, shape.Exchanges(exchanges, seed)), file.Close(), os.Rename(path+".part", path))
	}
	return fmt.Errorf("there is no shape %q", args[0])
}
