package mend_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/analyse/mend"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// record stores traffic. Each line is: METHOD TARGET [BODY] -> STATUS [TYPE] [BODY], where a type starts with @.
func record(t *testing.T, traffic []byte) analyse.Input {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	w := must(run.Create(dir, run.Options{}))
	for line := range strings.Lines(string(traffic)) {
		request, reply, _ := strings.Cut(strings.TrimSpace(line), " -> ")
		method, request, _ := strings.Cut(request, " ")
		target, request, _ := strings.Cut(request, " ")
		status, reply, _ := strings.Cut(reply, " ")
		x := &run.Exchange{
			Method: method, Target: target, Request: message(request),
			Outcome: run.Answered, Status: must(strconv.Atoi(status)), Reply: message(reply),
		}
		if err := w.Add(x); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(run.Source{Format: "test"}); err != nil {
		t.Fatal(err)
	}
	return analyse.Input{Path: dir}
}

func message(body string) run.Message {
	m, contentType := run.Message{HeadersState: run.Whole, BodyState: run.Whole}, "application/json"
	if typed, found := strings.CutPrefix(body, "@"); found {
		contentType, body, _ = strings.Cut(typed, " ")
	}
	if body != "" {
		m.Headers = run.Headers("Content-Type: " + contentType + "\n")
		m.Body = []byte(body)
	}
	return m
}

// mended writes the overlay for a run, and returns its path and the patched document.
func mended(t *testing.T, in analyse.Input, spec string) (overlay string, document *tree.Node, m *mend.Mend) {
	t.Helper()
	runs := must(must(analyse.NewJudge(t.Context(), analyse.Options{Spec: spec})).OpenAll(t.Context(), []analyse.Input{in}))
	m = must(mend.Runs(t.Context(), runs))
	var actions, patched bytes.Buffer
	overlay = filepath.Join(t.TempDir(), "overlay.yaml")
	for _, err := range []error{
		analyse.CloseAll(runs), m.WriteOverlay(&actions, false), m.WriteDocument(&patched, false),
		os.WriteFile(overlay, actions.Bytes(), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return overlay, must(tree.Parse("patched", patched.Bytes())).Root, m
}

// outcome is what judging gives, in the terms that a mend is held to.
type outcome struct {
	drift, serverErrors, invalidAccepted, unmatched int64
	issues                                          int
}

func judge(t *testing.T, in analyse.Input, spec string, overlays ...string) (o outcome) {
	t.Helper()
	options := analyse.Options{
		Spec: spec, Overlays: overlays, Checks: []string{"F100,F200,F206,F920,F921"},
		Note: func(sentence string) { t.Error(sentence) },
	}
	r := must(must(analyse.NewJudge(t.Context(), options)).Reports(t.Context(), []analyse.Input{in}))[0]
	counts := map[report.Code]int64{}
	for _, c := range r.FaultsByCategory {
		counts[c.Code] = c.Count
	}
	return outcome{counts[200] + counts[920] + counts[921], counts[100], counts[206], r.Unmatched.Requests, len(r.DocumentIssues)}
}

// TestCases mends each file of testdata. Its sections are the files of a document, if it has one, and:
//
//	traffic   what is mended from. Judged again it has no drift, but for as many faults as "left" has lines.
//	later     replies that are each still at fault
//	patched   lines of a JSON pointer and the JSON that is there, or "absent"
//	left      words from each sentence on what was not mended
//	secret    words that are nowhere in the result
func TestCases(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir, sections := t.TempDir(), map[string][]byte{}
			for _, f := range must(txtar.ParseFile(path)).Files {
				sections[f.Name] = f.Data
				if err := os.WriteFile(filepath.Join(dir, f.Name), f.Data, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			in, spec := record(t, sections["traffic"]), filepath.Join(dir, "openapi.yaml")
			if sections["openapi.yaml"] == nil {
				checkInferred(t, in, spec, sections)
				return
			}
			overlay, document, m := mended(t, in, spec)
			checkResult(t, document, m, sections)
			before, after := judge(t, in, spec), judge(t, in, spec, overlay)
			want := outcome{0, before.serverErrors, before.invalidAccepted, after.unmatched, before.issues}
			if want.drift = int64(bytes.Count(sections["left"], []byte("(a fault)"))); after != want {
				t.Errorf("with the overlay %+v, want %+v:\n%s", after, want, must(os.ReadFile(overlay)))
			}
			if later := sections["later"]; later != nil {
				if got := judge(t, record(t, later), spec, overlay).drift; got != int64(bytes.Count(later, []byte("\n"))) {
					t.Errorf("only %d of the later replies are at fault", got)
				}
			}
		})
	}
}

func checkInferred(t *testing.T, in analyse.Input, spec string, sections map[string][]byte) {
	_, document, m := mended(t, in, "")
	checkResult(t, document, m, sections)
	if err := os.WriteFile(spec, document.JSON(), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := judge(t, in, spec); got.drift != 0 || got.invalidAccepted != 0 || got.issues != 0 {
		t.Errorf("under the inferred document: %+v", got)
	}
}

func checkResult(t *testing.T, document *tree.Node, m *mend.Mend, sections map[string][]byte) {
	t.Helper()
	for line := range strings.Lines(string(sections["patched"])) {
		pointer, want, _ := strings.Cut(strings.TrimSpace(line), " = ")
		got := "absent"
		if n := document.At(pointer); n != nil {
			got = string(n.JSON())
		}
		if json.Valid([]byte(want)) {
			want = string(must(tree.Parse("want", []byte(want))).Root.JSON())
		}
		if got != want {
			t.Errorf("%s is %s, want %s", pointer, got, want)
		}
	}
	left := strings.Join(m.Left, "\n")
	for line := range strings.Lines(string(sections["left"])) {
		if words := strings.TrimSpace(strings.ReplaceAll(line, "(a fault)", "")); !strings.Contains(left, words) {
			t.Errorf("nothing is said of %q in:\n%s", words, left)
		}
	}
	if len(m.Left) != bytes.Count(sections["left"], []byte("\n")) {
		t.Errorf("left unmended:\n%s", left)
	}
	var overlay bytes.Buffer
	if err := m.WriteOverlay(&overlay, false); err != nil {
		t.Fatal(err)
	}
	for word := range strings.FieldsSeq(string(sections["secret"])) {
		if strings.Contains(overlay.String()+left, word) {
			t.Errorf("%s is in the result", word)
		}
	}
}
