package run

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
)

// varied fills every field, with bytes that are not text where the format allows them.
func varied(rng *rand.Rand) *Exchange {
	noise := func(most int) []byte {
		b := make([]byte, 1+rng.IntN(most))
		for i := range b {
			b[i] = byte(rng.Uint32())
		}
		return b
	}
	if rng.IntN(5) == 0 {
		return &Exchange{Method: "GET", Outcome: Failed}
	}
	message := func() Message {
		return Message{noise(80), Cut, noise(600), Lossy, 1 + rng.Int64N(1<<40), noise(9)}
	}
	return &Exchange{
		SentAt: time.UnixMicro(1 + rng.Int64N(1<<51)).UTC(), Elapsed: time.Duration(rng.IntN(3)), Timed: true,
		Method: string(noise(3)), Origin: "http://h", Target: string(noise(30)), Protocol: "HTTP/1.1", Request: message(),
		Outcome: Malformed, Status: 100 + rng.IntN(900), StatusText: string(noise(4)), Ending: BrokeOff, Reason: "é", TimedOut: ForReply,
		Reply: message(), Caller: Anonymous, SourceID: fmt.Sprint(rng.Uint32()), Operation: "op", Intent: Pushing,
		Mutation: `{"a":1}`, Series: `{"b":2}`, Labels: `{"c":"3"}`,
	}
}

func stored(t *testing.T, dir string, o Options, exchanges ...*Exchange) *Run {
	t.Helper()
	w, err := Create(dir, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range exchanges {
		if err := w.Add(x); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(Source{Format: "test"}); err != nil {
		t.Fatal(err)
	}
	r, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func TestEveryFieldComesBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	want := make([]*Exchange, 30_000)
	for i := range want {
		want[i] = varied(rng)
	}
	r := stored(t, filepath.Join(t.TempDir(), "run"), Options{}, want...)
	n := 0
	for x, err := range r.All() {
		if err != nil || !reflect.DeepEqual(x, want[n]) {
			t.Fatalf("exchange %d: %v\n got %+v\nwant %+v", n+1, err, x, want[n])
		}
		n++
	}
	if n != len(want) {
		t.Fatalf("read %d exchanges of %d", n, len(want))
	}
	got, err := r.Fetch([]int64{30_000, 1, 15_000, 1})
	if err != nil || !reflect.DeepEqual(got, []*Exchange{want[29_999], want[0], want[14_999], want[0]}) {
		t.Errorf("Fetch gave other exchanges: %v", err)
	}
	if _, err := r.Fetch([]int64{30_001}); err == nil {
		t.Error("Fetch found an exchange past the end")
	}
}

func TestLargeRunsSpanSegments(t *testing.T) {
	big := &Exchange{Method: "GET", Reply: Message{Body: bytes.Repeat([]byte("a"), groupBytes), BodyState: Whole}}
	exchanges := make([]*Exchange, groupsPerSegment+1)
	for i := range exchanges {
		exchanges[i] = big
	}
	r := stored(t, filepath.Join(t.TempDir(), "run"), Options{Scratch: true}, exchanges...)
	got, err := r.Fetch([]int64{groupsPerSegment + 1})
	if len(r.Manifest.Segments) != 2 || err != nil || len(got[0].Reply.Body) != groupBytes {
		t.Fatalf("%d segments, %v", len(r.Manifest.Segments), err)
	}
}

func TestOnlyARunIsReplacedAndOnlyByForce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	stored(t, dir, Options{}, &Exchange{Method: "GET"})
	if _, err := Create(dir, Options{}); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("without force: %v", err)
	}
	w, err := Create(dir, Options{Force: true})
	if err != nil {
		t.Fatal(err)
	}
	w.Abort()
	if r, err := Open(dir); err != nil || r.Len() != 1 {
		t.Errorf("an aborted replacement cost the old run: %v", err)
	}
	if r := stored(t, dir, Options{Force: true}, &Exchange{}, &Exchange{}); r.Len() != 2 {
		t.Errorf("the replacement has %d exchanges", r.Len())
	}
	if left, _ := os.ReadDir(filepath.Dir(dir)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
	if _, err := Create(filepath.Dir(dir), Options{Force: true}); err == nil {
		t.Error("force would replace a folder that is not a run")
	}
	if info, _ := os.Stat(dir); runtime.GOOS != "windows" && info.Mode().Perm() != dirMode {
		t.Errorf("the run has mode %v", info.Mode())
	}
}

func TestDocumentComesBack(t *testing.T) {
	want := &Document{Root: "z.yaml", Files: map[string][]byte{"z.yaml": []byte("a"), "parts/é b.json": []byte("b")}}
	r := stored(t, filepath.Join(t.TempDir(), "run"), Options{Document: want})
	got, err := r.Document()
	if err != nil || !reflect.DeepEqual(got, want) || r.DocumentHash() != want.Hash() {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestManifestsThatAreRefused(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"format":3,"segments":"elsewhere"}`: "install a newer rejudge",
		`{"format":2}`:                        "checksum",
		`{"name":"a web app"}`:                "states no format",
		`{"format":1`:                         "damaged",
		`{"format":1,"segments":[{"name":"../x","firstSeq":1,"rows":1}]}`: "not a file inside the run",
		`{"format":1,"segments":[{"name":"x","firstSeq":9,"rows":1}]}`:    "starts at exchange 1",
	} {
		if _, err := parseManifest([]byte(manifest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", manifest, err, want)
		}
	}
}

func TestEveryFlippedBitOfAManifestIsSeen(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	o := Options{Labels: map[string]string{"api": "a <b>", "checksum": strings.Repeat("0", 64)}}
	stored(t, dir, o, varied(rand.New(rand.NewPCG(1, 1))))
	sound, _ := os.ReadFile(filepath.Join(dir, ManifestName))
	if _, err := parseManifest(bytes.ReplaceAll(sound, []byte("\n"), []byte("\r\n"))); err != nil {
		t.Errorf("with other line ends: %v", err)
	}
	for bit := range 8 * len(sound) {
		damaged := bytes.Clone(sound)
		damaged[bit/8] ^= 1 << (bit % 8)
		if _, err := parseManifest(damaged); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Fatalf("got %v for\n%s", err, damaged)
		}
	}
}

func TestTimesThatCannotBeWrittenAreRefused(t *testing.T) {
	last := &Exchange{SentAt: tooLate.Add(-time.Microsecond)}
	if r := stored(t, filepath.Join(t.TempDir(), "run"), Options{}, last); !r.Manifest.EndedAt.Equal(last.SentAt) {
		t.Errorf("the run ended at %v", r.Manifest.EndedAt)
	}
	w, err := Create(filepath.Join(t.TempDir(), "run"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Abort()
	for year, x := range map[string]*Exchange{
		"year 10000": {SentAt: last.SentAt, Elapsed: time.Millisecond, Timed: true},
		"year -1":    {SentAt: earliest.Add(-time.Hour)},
	} {
		if err := w.Add(x); err == nil || !strings.Contains(err.Error(), year) {
			t.Errorf("in the %s: %v", year, err)
		}
	}
}

func FuzzHeaders(f *testing.F) {
	f.Add("Set-Cookie", "a=1\nb=2")
	f.Add("X", "a\r\nContent-Type: text/html")
	f.Fuzz(func(t *testing.T, name, value string) {
		if name == "" || strings.ContainsAny(name, ":\n") {
			t.Skip()
		}
		h := AppendHeader(nil, name, value)
		for got := range h.All() {
			if string(got) != name {
				t.Fatalf("the value %q made a header named %q", value, got)
			}
		}
		if h.Get(name) == nil {
			t.Fatalf("%q is not found in %q", name, h)
		}
	})
}
