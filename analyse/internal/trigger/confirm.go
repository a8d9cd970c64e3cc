package trigger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report"
)

// inquiry follows one problem on one operation.
type inquiry struct {
	suspects []suspect
	// tallies counts every request of the run to the operation, by the set of suspects that it meets, a bit for each.
	tallies map[uint]*tally
}

type tally struct{ faults, successes, refusals int }

func (t *tally) add(other *tally) {
	t.faults += other.faults
	t.successes += other.successes
	t.refusals += other.refusals
}

func (q *inquiry) count(met []condition, outcome tally) {
	var set uint
	for i, s := range q.suspects {
		if !slices.ContainsFunc(s.conditions, func(c condition) bool { return !slices.Contains(met, c) }) {
			set |= 1 << i
		}
	}
	if q.tallies[set] == nil {
		q.tallies[set] = &tally{}
	}
	q.tallies[set].add(&outcome)
}

// triggers returns the suspects that the whole run bears out.
func (q *inquiry) triggers(operation string) (triggers []report.Trigger) {
	for i, s := range q.suspects {
		var such, others, unsuspected tally
		for set, t := range q.tallies {
			if set&(1<<i) != 0 {
				such.add(t)
				continue
			}
			others.add(t)
			if set == 0 {
				unsuspected.add(t)
			}
		}
		requests := such.faults + such.successes
		if float64(such.faults) >= leastShare*float64(requests) && standsOut(such, unsuspected, s.peers) {
			triggers = append(triggers, s.trigger(operation, such, others))
		}
	}
	return triggers
}

// standsOut takes the refused requests in too. A server that fails at random fails on invalid requests as on any, and
// beside the successes alone, which are all valid, their flaws would look like a cause.
func standsOut(such, others tally, tries int) bool {
	requests := such.faults + such.successes + such.refusals
	all := requests + others.faults + others.successes + others.refusals
	return split{such.faults, requests, such.faults + others.faults, all}.beatsChance(risk, tries)
}

func (s suspect) trigger(operation string, such, others tally) report.Trigger {
	t := report.Trigger{Operation: operation, Faults: int64(such.faults), Requests: int64(such.faults + such.successes)}
	var clauses []string
	for _, c := range s.conditions {
		t.Inputs = append(t.Inputs, c.input)
		clauses = append(clauses, c.String())
	}
	otherFaults := "none"
	if others.faults > 0 {
		otherFaults = report.Number(others.faults)
	}
	t.Text = fmt.Sprintf("when %s: %s of %s such requests, and %s of %s", strings.Join(clauses, " and "),
		report.Number(t.Faults), report.Number(t.Requests),
		otherFaults, report.Counted(others.faults+others.successes, "other"))
	return t
}
