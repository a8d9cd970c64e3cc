package codecoverage

import "strings"

// gapStart tells the gaps about code coverage from the others in a run's manifest.
const gapStart = "The code coverage in "

// Gap is the sentence that says why a run lacks the code coverage in some place.
func Gap(place, why string) string { return gapStart + place + " " + why + "." }

// GapsAmong picks the sentences that Gap made.
func GapsAmong(gaps []string) (picked []string) {
	for _, gap := range gaps {
		if strings.HasPrefix(gap, gapStart) {
			picked = append(picked, gap)
		}
	}
	return picked
}
