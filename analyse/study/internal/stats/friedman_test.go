package stats

import (
	"math"
	"slices"
	"testing"
)

// The values are mean line coverage from Table 6 of Ghianni, Zhang, Galeotti and Arcuri,
// "Search-Based Fuzzing For RESTful APIs That Use MongoDB".
func TestFriedmanOnSixToolsAndSixAPIs(t *testing.T) {
	values := [][]float64{
		{35.2, 39.7, 35.2, 39.7, 39.7, 46.9},
		{12.8, 31.4, 24.4, 27.3, 35.6, 37.4},
		{58.0, 56.6, 21.5, 51.4, 38.9, 53.7},
		{10.1, 27.7, 10.1, 27.4, 27.9, 28.2},
		{26.2, 27.6, 27.6, 34.3, 62.4, 70.0},
		{88.3, 54.1, 50.9, 54.1, 58.5, 80.0},
	}
	published := [][]float64{
		{5.5, 3, 5.5, 3, 3, 1},
		{6, 3, 5, 4, 2, 1},
		{1, 2, 6, 4, 5, 3},
		{5.5, 3, 5.5, 4, 2, 1},
		{6, 4.5, 4.5, 3, 2, 1},
		{1, 4.5, 6, 4.5, 3, 2},
	}
	for i, block := range values {
		if got := Ranks(block); !slices.Equal(got, published[i]) {
			t.Errorf("ranks %v, want %v", got, published[i])
		}
	}
	got := Friedman(values)
	near(t, "chi2", got.ChiSquared, 15.42079208)
	near(t, "p", got.P, 0.008707837425)
	for j, sum := range []float64{25, 20, 32.5, 22.5, 17, 9} {
		near(t, "mean rank", got.MeanRanks[j], sum/6)
	}
	if got.TooFew || got.Freedom != 5 || math.Abs(got.CriticalDifference-2.850*math.Sqrt(42.0/36)) > 1e-3 {
		t.Errorf("%+v", got)
	}
}

// The ranks and values are from Table 2 of Zhang and Arcuri, "Open Problems in Fuzzing RESTful APIs".
func TestFriedmanOnSevenToolsAndNineteenAPIs(t *testing.T) {
	ranks := [][]float64{
		{5, 1, 5, 5, 5, 5, 2},
		{3, 2, 6.5, 4, 5, 6.5, 1},
		{5, 2, 3, 6.5, 6.5, 4, 1},
		{5, 1, 6, 7, 4, 2, 3},
		{4, 2, 6, 3, 6, 6, 1},
		{6, 2, 7, 3, 5, 4, 1},
		{3, 1, 7, 5, 4, 6, 2},
		{4, 2, 6, 6, 6, 3, 1},
		{4, 1, 6, 6, 6, 3, 2},
		{4, 3, 7, 6, 5, 2, 1},
		{3, 3, 6.5, 6.5, 3, 3, 3},
		{6, 1, 7, 4.5, 2, 4.5, 3},
		{5, 1, 5, 5, 5, 5, 2},
		{5, 1, 5, 5, 5, 5, 2},
		{5, 3, 2, 6, 7, 4, 1},
		{5, 1, 6.5, 4, 6.5, 3, 2},
		{6, 1, 5, 7, 4, 2, 3},
		{5, 1, 7, 6, 4, 2, 3},
		{5, 1, 6.5, 2, 6.5, 4, 3},
	}
	rounded := [][]float64{
		{41.3, 70.3, 41.3, 41.3, 41.3, 41.3, 69.1},
		{56.4, 60.8, 48.4, 48.5, 48.5, 48.4, 61.5},
		{70.2, 93.0, 92.2, 44.3, 44.3, 88.6, 100.0},
		{83.2, 88.7, 83.2, 54.1, 84.1, 86.4, 86.1},
		{64.2, 69.4, 59.7, 66.5, 59.7, 59.7, 69.7},
		{76.1, 84.7, 76.1, 76.3, 76.3, 76.3, 85.4},
		{31.0, 35.9, 9.7, 17.3, 20.8, 15.1, 35.8},
		{43.4, 49.4, 21.9, 21.9, 21.9, 43.8, 49.5},
		{35.7, 59.7, 21.0, 21.0, 21.0, 45.9, 52.0},
		{36.2, 50.8, 19.9, 21.5, 29.0, 57.2, 58.7},
		{8.2, 8.2, 7.6, 7.6, 8.2, 8.2, 8.2},
		{1.7, 32.6, 1.5, 1.9, 2.5, 1.9, 2.2},
		{10.1, 27.5, 10.1, 10.1, 10.1, 10.1, 27.5},
		{4.2, 34.0, 4.2, 4.2, 4.2, 4.2, 4.4},
		{55.0, 64.5, 85.5, 40.7, 5.1, 64.3, 94.1},
		{34.9, 69.4, 13.9, 44.4, 13.9, 47.2, 68.8},
		{60.2, 66.9, 60.5, 58.3, 61.7, 65.3, 64.8},
		{65.5, 76.1, 3.5, 50.6, 73.0, 75.4, 73.9},
		{18.1, 36.7, 12.0, 26.5, 12.0, 23.0, 23.0},
	}
	for _, block := range ranks {
		for j := range block {
			block[j] = -block[j]
		}
	}
	got := Friedman(ranks)
	near(t, "chi2", got.ChiSquared, 71.8447205)
	near(t, "p", got.P, 1.709954427e-13)
	for j, sum := range []float64{88, 30, 110, 97.5, 95.5, 74, 37} {
		near(t, "mean rank", got.MeanRanks[j], sum/19)
	}
	if got := Friedman(rounded).ChiSquared; math.Abs(got-71.580) > 5e-4 {
		t.Errorf("the false ties of rounded values give %v, want 71.580", got)
	}
}

func TestFriedmanSaysWhenItCannotConclude(t *testing.T) {
	if got := Friedman([][]float64{{1, 1}, {2, 2}}); !math.IsNaN(got.P) || !math.IsNaN(got.ChiSquared) {
		t.Errorf("all tied: %+v", got)
	}
	for blocks, want := range map[int]bool{1: true, 5: true, 6: false} {
		if got := Friedman(slices.Repeat([][]float64{{2, 1}}, blocks)); got.TooFew != want {
			t.Errorf("%d blocks: %+v", blocks, got)
		}
	}
}

func TestNemenyi(t *testing.T) {
	for i, want := range []float64{1.960, 2.344, 2.569, 2.728, 2.850, 2.948, 3.031, 3.102, 3.164} {
		if got := criticalRange(i + 2); math.Abs(got-want) > 5e-4 {
			t.Errorf("q for %d is %v, want %v", i+2, got, want)
		}
	}
	// With two treatments the range is one normal difference: 36 blocks that agree are six deviations.
	two := Friedman(slices.Repeat([][]float64{{2, 1}}, 36))
	near(t, "p", two.Nemenyi(0, 1), math.Erfc(6/math.Sqrt2))
	near(t, "p of no difference", two.Nemenyi(0, 0), 1)
}
