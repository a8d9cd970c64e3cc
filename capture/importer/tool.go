package importer

import (
	"context"
	"strings"

	"github.com/rejudge/rejudge/capture/internal/disk"
	"github.com/rejudge/rejudge/capture/internal/jsonscan"
)

// testTools record their own traffic. A proxy or a browser says nothing of who sent the requests.
var testTools = []string{"Schemathesis", "RESTest", "RESTler", "CATS", "newman"}

// ToolIn returns the test tool that a run's Source.Creator or a format's name begins with, or "".
func ToolIn(creator string) string {
	for _, tool := range testTools {
		if strings.HasPrefix(strings.ToLower(creator), strings.ToLower(tool)) {
			return tool
		}
	}
	return ""
}

// ToolOf returns the test tool that wrote a recording, as far as its start shows, or "".
func ToolOf(path string) string {
	r, _ := Detect(path)
	if r.Format != harName || !disk.IsFile(path) {
		return ToolIn(r.Format)
	}
	in, err := open(context.Background(), []string{path}, nil)
	if err != nil {
		return ""
	}
	defer in.close()
	var c jsonscan.Cursor
	var creator string
	c.Reset(in.peek(headSize))
	c.Find(func() { creator = string(c.String()) }, "log", "creator", "name")
	return ToolIn(creator)
}
