// Package stats holds the statistics that comparisons of test tools use, as pure functions over
// numbers. A result names its method, and says when the sample is too small to conclude from.
//
// Tests of normality and of means are left out on purpose: fault counts are small whole numbers
// with many ties.
package stats

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// Alpha is the level at which a difference is called significant.
const Alpha = 0.05

// Summary describes a sample.
type Summary struct{ Mean, Median, Min, Max float64 }

// Summarise describes a sample of at least one value. The order of the values plays no part.
func Summarise(values []float64) Summary {
	sorted := slices.Sorted(slices.Values(values))
	n, sum := len(sorted), 0.0
	for _, v := range sorted {
		sum += v
	}
	return Summary{settle(sum / float64(n)), settle((sorted[(n-1)/2] + sorted[n/2]) / 2), sorted[0], sorted[n-1]}
}

// settle drops the error of floating-point sums, which would break the tie between the mean of 0.1
// and 0.2 and that of 0.15 and 0.15.
func settle(v float64) float64 {
	settled, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 13, 64), 64)
	return settled
}

// Ranks gives the largest value rank 1. Equal values share their average rank.
func Ranks(values []float64) []float64 {
	ranks, _ := risingRanks(values)
	for i, rank := range ranks {
		ranks[i] = float64(len(values)+1) - rank
	}
	return ranks
}

// risingRanks gives the smallest value rank 1. ties is the sum of t³ - t over the groups of t equal values.
func risingRanks(values []float64) (ranks []float64, ties float64) {
	order := rising(values)
	ranks = make([]float64, len(values))
	for from := 0; from < len(order); {
		to := from + 1
		for to < len(order) && values[order[to]] == values[order[from]] {
			to++
		}
		for _, i := range order[from:to] {
			ranks[i] = float64(from+to+1) / 2
		}
		t := float64(to - from)
		ties, from = ties+t*t*t-t, to
	}
	return ranks, ties
}

// ZScores says how many sample standard deviations each value lies from the mean. Where all values
// are equal, each scores 0.
func ZScores(values []float64) []float64 {
	scores := make([]float64, len(values))
	if s := Summarise(values); settle(s.Min) != settle(s.Max) {
		mean, deviation := stat.MeanStdDev(values, nil)
		for i, v := range values {
			scores[i] = settle(stat.StdScore(v, mean, deviation))
		}
	}
	return scores
}
