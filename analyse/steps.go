package analyse

import (
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// steps are the exchanges of the samples that take several, by Seq. Each is blank until fill is shown it.
type steps map[int64]*run.Exchange

// of returns the steps of one sample, so that a report can show them all. The run has the exchanges 1 to last.
func (s steps) of(seq int64, evidence []int64, last int64) (own []*run.Exchange) {
	seqs := report.StepsOf(seq, evidence)
	// A user's rule may give any numbers as its evidence.
	if len(seqs) == 1 || len(seqs) > report.MostSteps || seqs[0] < 1 || seqs[len(seqs)-1] > last {
		return nil
	}
	for _, seq := range seqs {
		if s[seq] == nil {
			s[seq] = &run.Exchange{}
		}
		own = append(own, s[seq])
	}
	return own
}

// fill keeps the request of an exchange that is a step. Different exchanges may be filled at once.
func (s steps) fill(x *run.Exchange, clean cleaner) {
	blank := s[x.Seq]
	if blank == nil {
		return
	}
	step := clean.exchange(x)
	step.Reply.Body = nil
	*blank = *shortened(step, leastSampleBytes)
}
