//go:build unix

package main

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

// TestEveryFormatGivesTheTrafficBack keeps the benchmark honest: what is timed is a whole import.
func TestEveryFormatGivesTheTrafficBack(t *testing.T) {
	const n = 600
	var sent []*run.Exchange
	for x := range traffic.Usual().Exchanges(n, 1) {
		sent = append(sent, x.Clone())
	}
	for _, source := range sources {
		t.Run(source.format, func(t *testing.T) {
			path, dest := filepath.Join(t.TempDir(), "recording"), filepath.Join(t.TempDir(), "run")
			if err := source.write(path, traffic.Usual().Exchanges(n, 1)); err != nil {
				t.Fatal(err)
			}
			summary, err := importer.Import(t.Context(), []string{path}, dest, importer.Options{Run: run.Options{Scratch: true}, Mask: mask.Options{Keep: true}})
			if err != nil || summary.Stored != n || summary.Source.Format != source.format {
				t.Fatalf("%+v, %v", summary, err)
			}
			stored, err := run.Open(dest)
			if err != nil {
				t.Fatal(err)
			}
			for got, err := range stored.All() {
				if err != nil {
					t.Fatal(err)
				}
				want := sent[got.Seq-1]
				same := got.Method == want.Method && got.Target == want.Target && got.Status == want.Status && got.Outcome == run.Answered
				if source.format != "wfd" {
					same = same && got.Origin == want.Origin && bytes.HasSuffix(got.Request.Headers, want.Request.Headers) && bytes.Equal(got.Reply.Headers, want.Reply.Headers) &&
						bytes.Equal(got.Request.Body, want.Request.Body) && bytes.Equal(got.Reply.Body, want.Reply.Body) && got.Reply.BodyState == run.Whole &&
						(got.SentAt.IsZero() || got.SentAt.Sub(want.SentAt).Abs() <= 2*summary.Source.ClockStep)
				}
				if !same {
					t.Fatalf("got  %+v\nwant %+v", got, want)
				}
			}
		})
	}
}
