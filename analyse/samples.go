package analyse

import (
	"context"
	"database/sql"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/internal/message"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// leastSampleBytes is more of a body than the JSON report shows, so that a secret that straddles the cut is still
// masked whole.
const leastSampleBytes = 2 * report.MostBodyBytesKept

// sampleBytes is how much of a body each of so many samples keeps. The HTML report shows more of each if they are few.
func sampleBytes(samples int) int { return min(max(32<<20/samples, leastSampleBytes), 2<<20) }

// sample fetches the faults that a report writes out in full.
func (r *Judged) sample(ctx context.Context, s *Session) ([]report.Sample, error) {
	type row struct {
		report.Sample
		seq      int64
		evidence []byte
	}
	fields := func(c *row) []any {
		return []any{&c.ID, &c.Operation, &c.seq, &c.Summary, &c.evidence, &c.Problem, &c.Cause, &c.RequestSize}
	}
	chosen, err := Select(ctx, s, ownSQL("samples"), fields,
		sql.Named("each", report.WriteUpsPerOperationAndKind), sql.Named("in_total", report.WriteUpsInTotal))
	if err != nil {
		return nil, err
	}
	var (
		document *contract.Document
		seqs     []int64
		starts   []int
	)
	samples := make([]report.Sample, len(chosen))
	for i, c := range chosen {
		if samples[i] = c.Sample; i == 0 || c.seq != chosen[i-1].seq {
			seqs, starts = append(seqs, c.seq), append(starts, i)
		}
		samples[i].Evidence = evidenceList(c.evidence)
		if c.ID == catalogue.OffSchema && document == nil {
			if document, err = r.Document(); err != nil {
				return nil, err
			}
		}
	}
	starts = append(starts, len(chosen))
	if len(seqs) == 0 {
		return samples, nil
	}
	clean, err := r.cleaner()
	if err != nil {
		return nil, err
	}
	err = r.Run.Visit(seqs, func(i int, x *run.Exchange) {
		for at := starts[i]; at < starts[i+1]; at++ {
			samples[at].Details = Details(document, samples[at].ID, samples[at].Operation, x)
			clean.details(x, samples[at].Details)
			samples[at].Summary = clean.sentence(samples[at].Summary)
			samples[at].Exchange = shortened(clean.exchange(x), sampleBytes(len(samples)))
			samples[at].Message = message.Quote(samples[at].Exchange, r.facts.Schemes)
		}
	})
	if err != nil {
		return nil, err
	}
	return samples, r.addSteps(samples, clean)
}

// Details lists the places in an exchange that a finding is about, where its kind has any.
func Details(document *contract.Document, id, operation string, x *run.Exchange) []string {
	if id != catalogue.OffSchema || document == nil {
		return nil
	}
	at := slices.IndexFunc(document.Operations, func(o *contract.Operation) bool { return o.Name == operation })
	if at < 0 {
		return nil
	}
	return facts.Violations(document.Operations[at], x)
}

func shortened(x *run.Exchange, most int) *run.Exchange {
	short := *x
	for _, m := range []*run.Message{&short.Request, &short.Reply} {
		if len(m.Body) > most {
			m.Body, m.BodyState, m.FullLength = m.Body[:most], run.Cut, max(m.FullLength, int64(len(m.Body)))
		}
	}
	return short.Clone()
}
