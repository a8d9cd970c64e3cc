package stats

import (
	"cmp"
	"slices"
)

// Holm corrects a family of p-values by Holm's step-down method.
func Holm(p []float64) []float64 {
	corrected, highest := make([]float64, len(p)), 0.0
	for place, i := range rising(p) {
		highest = max(highest, float64(len(p)-place)*p[i])
		corrected[i] = min(1, highest)
	}
	return corrected
}

// Bonferroni multiplies each p-value by the size of its family.
func Bonferroni(p []float64) []float64 {
	corrected := make([]float64, len(p))
	for i := range p {
		corrected[i] = min(1, float64(len(p))*p[i])
	}
	return corrected
}

// BenjaminiHochberg corrects a family of p-values for the rate of false discoveries.
func BenjaminiHochberg(p []float64) []float64 {
	corrected, lowest := make([]float64, len(p)), 1.0
	for place, i := range slices.Backward(rising(p)) {
		lowest = min(lowest, float64(len(p))/float64(place+1)*p[i])
		corrected[i] = lowest
	}
	return corrected
}

// rising lists the positions of values, that of the smallest first.
func rising(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}
