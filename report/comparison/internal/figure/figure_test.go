package figure

import (
	"bytes"
	"fmt"
	"testing"
)

func TestCliques(t *testing.T) {
	for critical, want := range map[float64]string{0.2: "[]", 1.1: "[[0 1] [1 3]]", 9: "[[0 4]]"} {
		if got := fmt.Sprint(cliques([]float64{1, 2, 2.5, 3, 5}, critical)); got != want {
			t.Errorf("within %v: %s, want %s", critical, got, want)
		}
	}
}

func TestTicksAreRound(t *testing.T) {
	for span, want := range map[[2]float64]string{{0, 1.05}: "[0 1]", {0, 2341}: "[0 500 1000 1500 2000]", {0.1, 0.34}: "[0.10 0.15 0.20 0.25 0.30]"} {
		var got []string
		for _, tick := range roundTicks(span[0], span[1]) {
			got = append(got, tick.Label)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%v: %v, want %s", span, got, want)
		}
	}
}

func TestNegativeValuesAreOnTheAxis(t *testing.T) {
	svg, err := SVG(Boxes{Samples: []Sample{{Series{Name: "a"}, []float64{-4, 3}}}})
	if err != nil || !bytes.Contains(svg, []byte(">-4</text>")) || !bytes.Contains(svg, []byte(">0</text>")) {
		t.Errorf("%v\n%s", err, svg)
	}
}

func TestHinges(t *testing.T) {
	for want, values := range map[string][]float64{"40 48": {56, 35, 44, 40, 48}, "1.5 3.5": {1, 2, 3, 4}, "7 7": {7}} {
		if got := fmt.Sprint(hinges(values)); got != want {
			t.Errorf("%v: %s, want %s", values, got, want)
		}
	}
}

func ExampleBoxes() {
	svg, err := SVG(Boxes{Label: "Faults", Samples: []Sample{{Series{Name: "a<b"}, []float64{3}}}})
	fmt.Println(bytes.Contains(svg, []byte(">a&lt;b</text>")), err)
	// Output: true <nil>
}
