package trigger

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
)

const (
	// risk is that of blaming a condition by chance. It is run once for single conditions and once for pairs.
	risk = 0.004
	// secondRisk is that of adding a condition to one that is enough.
	secondRisk = 0.02
	// leastShare of the requests that meet a trigger must fail.
	leastShare = 2.0 / 3
	// A rival fits as well unless it is closeFit times as likely to be chance. An echo counts echoWorth times.
	closeFit, echoWorth = 4, 20

	leastFaults  = 2
	mostTriggers = 5
	// mostPaired is how many conditions are tried in pairs: those that the most faults meet.
	mostPaired = 200
)

// suspect is one condition or two, with the requests that meet it.
type suspect struct {
	conditions        []condition
	faults, successes rows
	// fit is its surprise, and more if the replies echo its input. proven means that chance is ruled out.
	fit    float64
	proven bool
	// peers is how many suspects of its size stood out beside it, itself included.
	peers int
}

// search compares one problem's requests with the successes of the same operation.
type search struct {
	faults, successes *sample
	// left are the requests that no suspect has accounted for yet.
	left suspect
}

// suspects returns what sets the faults apart. The best is taken, its requests are put aside, and the rest are
// searched again, since one problem may have several triggers.
func suspects(faults, successes *sample) (found []suspect) {
	s := search{faults, successes, suspect{faults: faults.all(), successes: successes.all()}}
	for range mostTriggers {
		ranked := s.rank()
		at := slices.IndexFunc(ranked, func(c suspect) bool { return c.proven })
		if at < 0 {
			break
		}
		best := ranked[at]
		if !slices.ContainsFunc(ranked, best.isRivalledBy) {
			for _, other := range ranked {
				if len(other.conditions) == len(best.conditions) {
					best.peers++
				}
			}
			found = append(found, best)
		}
		s.left.faults.AndNot(s.left.faults, best.faults)
		s.left.successes.AndNot(s.left.successes, best.successes)
	}
	// Tools send their requests in phases, so those that meet an outage have much in common. The outage accounts for
	// every fault, and so the inputs must too.
	if count(s.left.faults) > 0 && s.mayBeOutage() {
		return nil
	}
	return found
}

// mayBeOutage reports whether nothing succeeded between the first fault and the last.
func (s *search) mayBeOutage() bool {
	bySeq := func(a, b request) int { return cmp.Compare(a.seq, b.seq) }
	first, last := slices.MinFunc(s.faults.requests, bySeq), slices.MaxFunc(s.faults.requests, bySeq)
	return !slices.ContainsFunc(s.successes.requests, func(r request) bool { return first.seq < r.seq && r.seq < last.seq })
}

// rank lists the suspects under which most requests fail, the best fit first.
func (s *search) rank() (ranked []suspect) {
	singles, tried := s.singles()
	for _, single := range singles {
		if s.mostlyFails(single) {
			ranked = append(ranked, s.weigh(single, tried))
		}
	}
	paired := singles[:min(len(singles), mostPaired)]
	for i, a := range paired {
		for _, b := range paired[:i] {
			if pair, needed := s.pair(b, a, tried); needed {
				ranked = append(ranked, s.weigh(pair, tried*(tried-1)/2))
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b suspect) int {
		return cmp.Or(cmp.Compare(b.fit, a.fit), slices.CompareFunc(a.conditions, b.conditions, plainerFirst))
	})
	return ranked
}

// plainerFirst puts a whole before its parts.
func plainerFirst(a, b condition) int {
	return cmp.Or(strings.Compare(a.input, b.input), cmp.Compare(a.trait, b.trait), strings.Compare(a.value, b.value))
}

// singles lists the conditions that some faults meet and some successes do not, those of the most faults first. tried
// also counts those that no fault meets, since any of them might have.
func (s *search) singles() (singles []suspect, tried int) {
	conditions := maps.Clone(s.successes.meeting)
	maps.Copy(conditions, s.faults.meeting)
	none := new(big.Int)
	for _, c := range slices.SortedFunc(maps.Keys(conditions), plainerFirst) {
		single := suspect{
			conditions: []condition{c},
			faults:     both(cmp.Or(s.faults.meeting[c], none), s.left.faults),
			successes:  both(cmp.Or(s.successes.meeting[c], none), s.left.successes),
		}
		if count(single.successes) == count(s.left.successes) {
			continue
		}
		tried++
		if count(single.faults) >= leastFaults {
			singles = append(singles, single)
		}
	}
	slices.SortStableFunc(singles, func(a, b suspect) int { return count(b.faults) - count(a.faults) })
	return singles, tried
}

// pair joins two conditions, and reports whether most such requests fail and each condition is needed for that.
func (s *search) pair(a, b suspect, tried int) (suspect, bool) {
	first, second := a.conditions[0], b.conditions[0]
	if isWithin(first.input, second.input) || isWithin(second.input, first.input) {
		return suspect{}, false
	}
	pair := suspect{faults: both(a.faults, b.faults), successes: both(a.successes, b.successes)}
	if !s.mostlyFails(pair) {
		return pair, false
	}
	pair.conditions = slices.SortedFunc(slices.Values([]condition{first, second}), plainerFirst)
	return pair, pair.among(a).beatsChance(secondRisk, tried) && pair.among(b).beatsChance(secondRisk, tried)
}

func (s *search) mostlyFails(c suspect) bool {
	faults := float64(count(c.faults)) * s.faults.weight()
	successes := float64(count(c.successes)) * s.successes.weight()
	return count(c.faults) >= leastFaults && faults >= leastShare*(faults+successes)
}

func (c suspect) among(all suspect) split {
	faults, allFaults := count(c.faults), count(all.faults)
	return split{faults, faults + count(c.successes), allFaults, allFaults + count(all.successes)}
}

func (s *search) weigh(c suspect, tries int) suspect {
	c.fit = c.among(s.left).surprise()
	c.proven = c.among(s.left).beatsChance(risk, tries)
	for _, met := range c.conditions {
		echoing := s.faults.echoing[met.input]
		if echoing != nil && 2*count(both(echoing, c.faults)) > count(c.faults) {
			c.fit += math.Log(echoWorth) / float64(len(c.conditions))
		}
	}
	return c
}

// isRivalledBy reports whether other inputs account for the same faults about as well.
func (c suspect) isRivalledBy(other suspect) bool {
	if other.fit < c.fit-math.Log(closeFit) || 2*count(both(c.faults, other.faults)) <= count(c.faults) {
		return false
	}
	return slices.ContainsFunc(other.conditions, func(theirs condition) bool {
		return !slices.ContainsFunc(c.conditions, func(ours condition) bool {
			return isWithin(theirs.input, ours.input) || isWithin(ours.input, theirs.input)
		})
	})
}
