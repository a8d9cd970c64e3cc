package stats

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-8*math.Abs(want) {
		t.Errorf("%s is %.12g, want %.12g", what, got, want)
	}
}

func span(from, to float64) (values []float64) {
	for v := from; v <= to; v++ {
		values = append(values, v)
	}
	return values
}

func five(v float64) []float64 { return slices.Repeat([]float64{v}, 5) }

// The answers are R 4.4.3's.
func TestMannWhitney(t *testing.T) {
	for _, c := range []struct {
		a, b []float64
		want UTest
	}{
		{[]float64{0.80, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46}, []float64{1.15, 0.88, 0.90, 0.74, 1.21}, UTest{35, 0.7, 0.2544122544, Exact, false}},
		{[]float64{3, 5, 5, 6, 7, 7, 7, 8, 9, 9}, []float64{2, 3, 3, 4, 5, 5, 6, 6, 7, 8}, UTest{74, 0.74, 0.07236524536, Normal, false}},
		{span(4, 6), span(1, 3), UTest{9, 1, 0.1, Exact, true}},
		{span(6, 10), span(1, 5), UTest{25, 1, 0.007936507937, Exact, false}},
		{span(11, 20), span(1, 10), UTest{100, 1, 1.082508822e-05, Exact, false}},
		{five(2), five(1), UTest{25, 1, 0.00397675171, Normal, false}},
		{five(4), five(4), UTest{12.5, 0.5, math.NaN(), AllEqual, false}},
	} {
		got, mirrored := MannWhitney(c.a, c.b), MannWhitney(c.b, c.a)
		near(t, "p", got.P, c.want.P)
		near(t, "mirrored p", mirrored.P, c.want.P)
		near(t, "mirrored A12", mirrored.A12, 1-c.want.A12)
		if got.P, c.want.P = 0, 0; got != c.want {
			t.Errorf("%v and %v: %+v, want %+v", c.a, c.b, got, c.want)
		}
	}
}

func TestMannWhitneyCountsArrangementsBelowFifty(t *testing.T) {
	largest := MannWhitney(span(50, 98), span(1, 49))
	near(t, "p", largest.P, 2/2.547761225898086e28)
	if got := MannWhitney(span(50, 99), span(1, 49)); got.Method != Normal {
		t.Errorf("%+v", got)
	}
	near(t, "p in the middle", MannWhitney([]float64{1, 4}, []float64{2, 3}).P, 1)
}

func TestFisher(t *testing.T) {
	near(t, "p", Fisher(9, 10, 3, 10), 0.0197666111)
	near(t, "p", Fisher(3, 3, 3, 3), 1)
}

func TestCorrections(t *testing.T) {
	p := []float64{0.01, 0.04, 0.03, 0.005}
	for name, c := range map[string][2][]float64{
		"Bonferroni":         {Bonferroni(p), {0.04, 0.16, 0.12, 0.02}},
		"Holm":               {Holm(p), {0.03, 0.06, 0.06, 0.02}},
		"Benjamini-Hochberg": {BenjaminiHochberg(p), {0.02, 0.04, 0.04, 0.02}},
	} {
		for i, want := range c[1] {
			near(t, name, c[0][i], want)
		}
	}
}

func TestSummaryAndScores(t *testing.T) {
	if got := Summarise([]float64{9, 1, 2, 4}); got != (Summary{4, 3, 1, 9}) {
		t.Errorf("%+v", got)
	}
	if Summarise([]float64{0.1, 0.2}).Mean != Summarise([]float64{0.15, 0.15}).Mean {
		t.Error("rounding error broke a tie")
	}
	if got := fmt.Sprintf("%.3f", ZScores([]float64{34, 16.0 / 3, 14.0 / 3})); got != "[1.154 -0.557 -0.597]" {
		t.Error(got)
	}
	if got := ZScores([]float64{0.1, 0.1, 0.1}); !slices.Equal(got, []float64{0, 0, 0}) {
		t.Error(got)
	}
	for a12, want := range map[float64]string{0.5: "negligible", 0.56: "small", 0.44: "small", 0.36: "medium", 0.29: "large", 1: "large"} {
		if got := Effect(a12); got != want {
			t.Errorf("%v is %s, want %s", a12, got, want)
		}
	}
}

func ExampleMannWhitney() {
	t := MannWhitney([]float64{4, 5, 6}, []float64{1, 2, 3})
	fmt.Printf("A12 %.2f, p %.2f (%s), too few: %t\n", t.A12, t.P, t.Method, t.TooFew)
	// Output: A12 1.00, p 0.10 (exact), too few: true
}

func TestRoundingMakesNoDifference(t *testing.T) {
	above := math.Nextafter(1.2, 2)
	if test := MannWhitney([]float64{above, above, above, above}, []float64{1.2, 1.2, 1.2, 1.2}); test.Method != AllEqual || test.A12 != 0.5 {
		t.Errorf("%+v", test)
	}
}
