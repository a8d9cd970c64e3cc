package trigger

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// split is how a condition divides some requests.
type split struct {
	// faults of the requests meet the condition, out of allFaults of allRequests.
	faults, requests       int
	allFaults, allRequests int
}

// surprise is minus the logarithm of the chance that so many of the faults, or more, would fall on the requests that
// meet the condition if it had nothing to do with them. It is Fisher's exact test, one-sided.
func (s split) surprise() float64 {
	if s.faults*s.allRequests <= s.requests*s.allFaults {
		return 0
	}
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	sound := s.allRequests - s.allFaults
	exactly := choose(s.allFaults, s.faults) + choose(sound, s.requests-s.faults) - choose(s.allRequests, s.requests)
	// Each further term is summed as a multiple of the first, which may be too small for a float.
	sum, term := 1.0, 1.0
	for k := s.faults; k < min(s.requests, s.allFaults) && term > 1e-9; k++ {
		term *= float64(s.allFaults-k) * float64(s.requests-k) / (float64(k+1) * float64(sound-s.requests+k+1))
		sum += term
	}
	return -exactly - math.Log(sum)
}

// beatsChance reports whether a split is too uneven for chance, given that so many were tried. It is Bonferroni's
// correction: the risk that any of the tries passes by chance is at most the one given.
func (s split) beatsChance(risk float64, tries int) bool {
	return s.surprise() >= math.Log(float64(max(1, tries))/risk)
}
