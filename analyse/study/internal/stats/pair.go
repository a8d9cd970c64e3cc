package stats

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// Method is how a p-value was arrived at.
type Method string

// The methods, chosen as by R 4.4's wilcox.test.
const (
	Exact Method = "exact"
	// Normal is the normal approximation, corrected for ties and continuity.
	Normal Method = "normal"
	// AllEqual means that there is no p-value, since every value is the same.
	AllEqual Method = "allEqual"
)

// UTest is a two-sided Mann-Whitney U test, with Vargha and Delaney's effect size.
type UTest struct {
	// U counts the pairs in which the first sample's value is larger, and half of those that tie.
	U, A12 float64
	// P is NaN under AllEqual.
	P      float64
	Method Method
	// TooFew means that samples of these sizes cannot reach Alpha in an exact test, whatever their values.
	TooFew bool
}

// exactBelow is the sample size from which R no longer counts arrangements.
const exactBelow = 50

// MannWhitney compares two samples of at least one value each.
func MannWhitney(a, b []float64) UTest {
	m, n := float64(len(a)), float64(len(b))
	values := slices.Concat(a, b)
	for i, v := range values {
		values[i] = settle(v)
	}
	ranks, ties := risingRanks(values)
	t := UTest{U: -m * (m + 1) / 2}
	for _, rank := range ranks[:len(a)] {
		t.U += rank
	}
	t.A12 = t.U / (m * n)
	t.TooFew = 2*math.Exp(-combin.LogGeneralizedBinomial(m+n, m)) > Alpha*(1-1e-9)
	switch total := m + n; {
	case ties == total*total*total-total:
		t.P, t.Method = math.NaN(), AllEqual
	case ties == 0 && len(a) < exactBelow && len(b) < exactBelow:
		t.P, t.Method = min(1, 2*lowerTails(len(a), len(b))[int(min(t.U, m*n-t.U))]), Exact
	default:
		deviation := math.Sqrt(m * n / 12 * (total + 1 - ties/(total*(total-1))))
		distance := max(0, math.Abs(t.U-m*n/2)-0.5)
		t.P, t.Method = 2*distuv.UnitNormal.CDF(-distance/deviation), Normal
	}
	return t
}

// tails holds what lowerTails has worked out: a study asks for the same sizes thousands of times.
var tails sync.Map

// lowerTails gives the chance of each U or less, up to the middle, for samples with no ties.
func lowerTails(m, n int) []float64 {
	if known, ok := tails.Load([2]int{m, n}); ok {
		return known.([]float64)
	}
	// ways[j][u] counts the orders of i and j values that give u. The largest value belongs either
	// to the first sample, and beats all j, or to the second.
	ways := make([][]float64, n+1)
	for j := range ways {
		ways[j] = make([]float64, m*n/2+1)
		ways[j][0] = 1
	}
	orders := 1.0
	for i := 1; i <= m; i++ {
		orders = orders * float64(n+i) / float64(i)
		for j := 1; j <= n; j++ {
			for u := len(ways[j]) - 1; u >= 0; u-- {
				if ways[j][u] = ways[j-1][u]; u >= j {
					ways[j][u] += ways[j][u-j]
				}
			}
		}
	}
	lower, sum := ways[n], 0.0
	for u, count := range lower {
		sum += count
		lower[u] = sum / orders
	}
	tails.Store([2]int{m, n}, lower)
	return lower
}

// Effect names the size of an A12 by the customary bounds: 0.56, 0.64 and 0.71, mirrored below 0.5.
func Effect(a12 float64) string {
	switch size := settle(max(a12, 1-a12)); {
	case size >= 0.71:
		return "large"
	case size >= 0.64:
		return "medium"
	case size >= 0.56:
		return "small"
	}
	return "negligible"
}

// Fisher is the two-sided exact test of whether hitsA of m and hitsB of n have the same rate.
func Fisher(hitsA, m, hitsB, n int) float64 {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	hits := hitsA + hitsB
	chance := func(a int) float64 { return math.Exp(choose(m, a) + choose(n, hits-a) - choose(m+n, hits)) }
	p, observed := 0.0, chance(hitsA)
	for a := max(0, hits-n); a <= min(m, hits); a++ {
		// The margin is R's, and keeps rounding from dropping a table as likely as the one observed.
		if c := chance(a); c <= observed*(1+1e-7) {
			p += c
		}
	}
	return min(1, settle(p))
}
