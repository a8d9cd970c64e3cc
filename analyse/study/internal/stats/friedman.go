package stats

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// RankTest is Friedman's test, with the tie term, and what Nemenyi's test makes of its ranks.
type RankTest struct {
	// MeanRanks has one for each treatment. Rank 1 goes to the largest value of a block.
	MeanRanks []float64
	// ChiSquared and P are NaN if every block is one tie.
	ChiSquared, P float64
	Freedom       int
	// CriticalDifference is how far two mean ranks must lie apart to differ at Alpha.
	CriticalDifference float64
	// TooFew means that so few blocks cannot reach Alpha in an exact test, even if they all agree.
	TooFew bool

	standardError float64
}

// Friedman compares two or more treatments over one or more blocks, each with a value for every treatment.
func Friedman(blocks [][]float64) RankTest {
	treatments := len(blocks[0])
	n, k := float64(len(blocks)), float64(treatments)
	sums, ties := make([]float64, treatments), 0.0
	for _, block := range blocks {
		ranks, tied := risingRanks(block)
		for j, rank := range ranks {
			sums[j] += k + 1 - rank
		}
		ties += tied
	}
	t := RankTest{Freedom: treatments - 1, ChiSquared: math.NaN(), P: math.NaN(), standardError: math.Sqrt(k * (k + 1) / (6 * n))}
	spread := 0.0
	for _, sum := range sums {
		t.MeanRanks = append(t.MeanRanks, sum/n)
		distance := sum - n*(k+1)/2
		spread += distance * distance
	}
	if untied := n*k*(k+1) - ties/(k-1); untied > 0 {
		t.ChiSquared = 12 * spread / untied
		t.P = distuv.ChiSquared{K: k - 1}.Survival(t.ChiSquared)
	}
	// All blocks agree by chance once in k! to the power of n - 1. The statistic is at most n(k - 1).
	t.TooFew = math.Pow(math.Gamma(k+1), 1-n) > Alpha || distuv.ChiSquared{K: k - 1}.Survival(n*(k-1)) > Alpha
	t.CriticalDifference = criticalRange(treatments) * t.standardError
	return t
}

// Nemenyi is the p-value of the difference between two treatments' mean ranks. It already allows
// for there being many pairs.
func (t RankTest) Nemenyi(a, b int) float64 {
	return rangeAbove(math.Abs(t.MeanRanks[a]-t.MeanRanks[b])/t.standardError*math.Sqrt2, len(t.MeanRanks))
}

// criticalRanges holds what criticalRange has worked out.
var criticalRanges sync.Map

// criticalRange is Nemenyi's q: the studentised range at Alpha with endless degrees of freedom, over √2.
func criticalRange(k int) float64 {
	if known, ok := criticalRanges.Load(k); ok {
		return known.(float64)
	}
	low, high := 0.0, 16.0
	for range 40 {
		if middle := (low + high) / 2; rangeAbove(middle, k) > Alpha {
			low = middle
		} else {
			high = middle
		}
	}
	criticalRanges.Store(k, low/math.Sqrt2)
	return low / math.Sqrt2
}

// rangeAbove is the chance that k standard normal values span more than width. The integrand is so
// smooth that equal steps give every digit that matters.
func rangeAbove(width float64, k int) float64 {
	const step = 0.125
	normal, others, sum := distuv.UnitNormal, float64(k-1), 0.0
	for largest := -8.0; largest <= 9+width/2; largest += step {
		below := normal.CDF(largest)
		// Written so that a tiny chance is not lost in a difference of numbers near 1.
		outside := -math.Expm1(others * math.Log1p(-normal.CDF(largest-width)/below))
		sum += normal.Prob(largest) * math.Pow(below, others) * outside
	}
	return min(1, settle(float64(k)*sum*step))
}
