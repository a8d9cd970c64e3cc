package proxy

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// childrenByParent lists the ids of the running processes under the id of each one's parent.
func childrenByParent() map[int][]int {
	children := map[int][]int{}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		text, _ := os.ReadFile(path)
		var pid, parent int
		var state string
		// The program's name stands between the two, in brackets, and may hold anything.
		_, _ = fmt.Sscan(string(text), &pid)
		_, _ = fmt.Sscan(string(text[bytes.LastIndexByte(text, ')')+1:]), &state, &parent)
		children[parent] = append(children[parent], pid)
	}
	return children
}
