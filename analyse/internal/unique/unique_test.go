package unique

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/capture/run"
)

const a, b, c = "a b c d e f", "b c d e f g", "c d e f g h"

// The answers, but for that on white space, are those of RESTgym 2.0.1's own functions.
func TestRESTgymsKnownAnswers(t *testing.T) {
	stamped := func(message string) []string {
		return []string{`{"timestamp":1,"message":"` + message + `"}`, `{"timestamp":2,"message":"` + message + `"}`}
	}
	for _, test := range []struct {
		api    string
		bodies []string
		want   []int
	}{
		{"blog", []string{a, b, c}, []int{0, 0, 1}},
		{"blog", []string{b, a, c}, []int{0, 0, 0}},
		{"blog", []string{"a b c d e f g", "a b c d e f g h i j"}, []int{0, 0}},
		{"blog", []string{"", " ", "500"}, []int{0, 0, 0}},
		{"blog", []string{"x y", "x\x1cy", "x\u00a0y", "x\u200by"}, []int{0, 0, 0, 1}},
		{"scs", []string{"x y", "y z", "q"}, []int{0, 0, 1}},
		{"blog", stamped("null id"), []int{0, 0}},
		{"genome-nexus", stamped("null id"), []int{0, 1}},
		{"blog", stamped("oops"), []int{0, 1}},
		{"market", []string{`{"message":"bad [1] x [2] value"}`, `{"message":"bad [z] value"}`}, []int{0, 0}},
	} {
		rule := RuleFor(test.api, true)
		sorter := newBuckets(rule.Threshold)
		var got []int
		for _, body := range test.bodies {
			message, _ := rule.message(body)
			got = append(got, sorter.add(message))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s %q: %v, want %v", test.api, test.bodies, got, test.want)
		}
	}
	// B joins A's bucket, so that bucket is first met at the first request, and C's at the third.
	got := count(t, RuleFor("blog", true), []reply{{503, b, 0}, {500, a, 0}, {500, c, 0}})
	if want := []curve.Moment{{Request: 1}, {Request: 3}}; !slices.Equal(got, want) {
		t.Errorf("status before order: %v, want %v", got, want)
	}
}

func TestEachAPIsMessage(t *testing.T) {
	for _, test := range [][3]string{
		{"features-service", "<html><body>a b</body></html>", "<body>a b"},
		{"features-service", "</body><body>", ""},
		{"features-service", "<body>a", "<body>a"},
		{"languagetool", "Error: Internal Error: bad (''' (code 39)) 'x' at \"y\" 7\nat Foo", "bad code at "},
		{"person-controller", `{"a":[1,2]}`, `  a   1 2  `},
		{"erc20", `{"message":"x"}`, "x"},
		{"erc20", `{"Message":"x"}`, `{"Message":"x"}`},
		{"blog", `{"message":" éééé "}`, `{"message":" éééé "}`},
		{"blog", `{"message":null}`, `{"message":null}`},
		{"newbee", `{"message":"long enough"}`, `{"message":"long enough"}`},
		{"pet-clinic", `{"title":"ab","detail":"cd"}`, "ab cd"},
		{"pet-clinic", `{"title":"abcdef"}`, `{"title":"abcdef"}`},
		{"market", "a [b]\n[c] d", "a \n d"},
	} {
		if got, err := RuleFor(test[0], false).message(test[1]); got != test[2] || err != nil {
			t.Errorf("%s %q: %q, %v; want %q", test[0], test[1], got, err, test[2])
		}
	}
	s := NewSimilar(RuleFor("market", false))
	if err := s.Add(500, []byte(`{"message":null}`), curve.Moment{Request: 1}); err != nil || s.Undefined() == nil {
		t.Error("a message that is no string must leave the count undefined")
	}
}

type reply struct {
	status int
	body   string
	micros int64
}

func count(t *testing.T, rule Rule, replies []reply) []curve.Moment {
	s := NewSimilar(rule)
	defer func() { _ = s.Close() }()
	for i, r := range replies {
		if err := s.Add(r.status, []byte(r.body), curve.Moment{Request: int64(i + 1), Micros: r.micros}); err != nil {
			t.Fatal(err)
		}
	}
	first, err := s.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return first
}

// byDefinition compares every reply with every bucket.
func byDefinition(threshold float64, replies []reply) (first []curve.Moment) {
	order := make([]int, len(replies))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(replies[a].status, replies[b].status) })
	var sets [][]string
	for _, i := range order {
		set := slices.Compact(slices.Sorted(slices.Values(strings.Fields(cmp.Or(strings.TrimSpace(replies[i].body), "500")))))
		best, highest := len(sets), 0.0
		for id, other := range sets {
			union := len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, other)))))
			if s := float64(len(set)+len(other)-union) / float64(union); s >= threshold && s > highest {
				best, highest = id, s
			}
		}
		if best == len(sets) {
			sets, first = append(sets, set), append(first, curve.Moment{})
		}
		first[best].See(curve.Moment{Request: int64(i + 1), Micros: replies[i].micros})
	}
	return first
}

func TestBucketsAreThoseOfTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		threshold, vocabulary, longest := []float64{0, 0.5, 0.7, 0.8, 0.9}[round%5], 3+random.IntN(18), 2+random.IntN(25)
		replies := make([]reply, 80)
		for i := range replies {
			replies[i] = reply{[]int{500, 500, 503, 502}[random.IntN(4)], "", int64(i + random.IntN(20))}
			for range random.IntN(longest) {
				replies[i].body += fmt.Sprint(" w", random.IntN(vocabulary))
			}
			if random.IntN(3) == 0 {
				replies[i].body = replies[random.IntN(i+1)].body
			}
		}
		if got, want := count(t, Rule{Threshold: threshold}, replies), byDefinition(threshold, replies); !slices.Equal(got, want) {
			t.Fatalf("round %d:\n%v, want\n%v", round, got, want)
		}
	}
}

// The answers are those of the script's own function.
func TestARATRLsKnownAnswers(t *testing.T) {
	for text, want := range map[string]string{
		"Error: bad id '7' (code 3) [x]":                "Error: bad id",
		`{"error":"Internal Server Error","path":"/a"}`: "",
		"<html><title>Oops</title></html>":              "<title>Oops",
		"Error at A.java:10 at B.java:22":               "A.java:10, B.java:22",
		`Error {"stackTrace":[a,b]}`:                    `"stackTrace":[a,b]`,
	} {
		if got := key(text + "\n"); got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func failed(target, request, reply string) *run.Exchange {
	return &run.Exchange{Method: "POST", Target: target, Request: run.Message{Body: []byte(request)}, Status: 500, Reply: run.Message{Body: []byte(reply)}}
}

func TestWhatARATRLsReaderSees(t *testing.T) {
	for _, test := range [][3]string{
		{"", "panic: nil", ""},
		{`{"name":"Error"}`, "Error: x", ""},
		{"in", "first\r\nan Error here\r\nat A.java:1", "POST\n/a\nin\nfirst\nan Error here\n"},
		{"", "<html></html>\nError", "POST\n/a\n\n<html></html>\n"},
	} {
		if got, _ := logged(failed("/a", test[0], test[1])); got != test[2] {
			t.Errorf("%q: %q, want %q", test[1], got, test[2])
		}
	}
}

func FuzzAnErrorIsItsOwnRepeat(f *testing.F) {
	f.Add("/a/%zz?x=\\u12", `{"a\"":["\\",{"b":"c"}]}`, `{"message":"Error: \\u00e9 stackTrace é"}`)
	f.Fuzz(func(t *testing.T, target, request, reply string) {
		var k Keyed
		for i := range int64(2) {
			k.Add(failed(target, request, reply), curve.Moment{Request: i + 1})
		}
		if len(k.Finish()) > 1 {
			t.Error("a repeat was counted")
		}
	})
}

func ExampleSimilar() {
	s := NewSimilar(RuleFor("blog", false))
	defer func() { _ = s.Close() }()
	for i, body := range []string{"no row in the table of posts for 7", "no row in the table of posts for 8", "disk full"} {
		_ = s.Add(500, []byte(body), curve.Moment{Request: int64(i + 1)})
	}
	buckets, _ := s.Finish()
	fmt.Println(len(buckets))
	// Output: 2
}
