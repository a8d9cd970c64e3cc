package analyse

import (
	"maps"
	"slices"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// addSteps gives each sample that takes several exchanges their requests, so that a report can show every step.
func (r *Judged) addSteps(samples []report.Sample, clean cleaner) error {
	steps := make([][]int64, len(samples))
	wanted := map[int64]*run.Exchange{}
	for i, sample := range samples {
		seqs := report.StepsOf(sample.Exchange.Seq, sample.Evidence)
		// A user's rule may give any numbers as its evidence.
		if len(seqs) == 1 || len(seqs) > report.MostSteps || seqs[0] < 1 || seqs[len(seqs)-1] > r.Run.Len() {
			continue
		}
		steps[i] = seqs
		for _, seq := range seqs {
			wanted[seq] = nil
		}
	}
	seqs := slices.Sorted(maps.Keys(wanted))
	fetched := make([]*run.Exchange, len(seqs))
	err := r.Run.Visit(seqs, func(i int, x *run.Exchange) {
		step := clean.exchange(x)
		step.Reply.Body = nil
		fetched[i] = shortened(step, leastSampleBytes)
	})
	for i, seq := range seqs {
		wanted[seq] = fetched[i]
	}
	for i := range samples {
		for _, seq := range steps[i] {
			samples[i].Steps = append(samples[i].Steps, wanted[seq])
		}
	}
	return err
}
