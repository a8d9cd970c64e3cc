package analyse

import (
	"context"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/internal/message"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// leastSampleBytes is more of a body than the JSON report shows, so that a secret that straddles the cut is still
// masked whole.
const leastSampleBytes = 2 * report.MostBodyBytesKept

// sampleBytes is how much of a body each of so many samples keeps. The HTML report shows more of each if they are few.
func sampleBytes(samples int) int { return min(max(32<<20/samples, leastSampleBytes), 2<<20) }

// sample fetches the faults that a report writes out in full.
func (r *Judged) sample(ctx context.Context, w *queries.Workspace) ([]report.Sample, error) {
	type row struct {
		report.Sample
		seq      int64
		evidence []byte
	}
	fields := func(c *row) []any {
		return []any{&c.ID, &c.Operation, &c.seq, &c.Summary, &c.evidence, &c.Problem, &c.Cause, &c.RequestSize}
	}
	chosen, err := queries.Read(ctx, w, ownSQL("samples"), fields,
		queries.Number("each", report.WriteUpsPerOperationAndKind), queries.Number("in_total", report.WriteUpsInTotal))
	if err != nil {
		return nil, err
	}
	samples := make([]report.Sample, len(chosen))
	bySeq := map[int64][]*report.Sample{}
	allSteps := steps{}
	for i, c := range chosen {
		samples[i] = c.Sample
		samples[i].Evidence = evidenceList(c.evidence)
		samples[i].Steps = allSteps.of(c.seq, samples[i].Evidence, r.Run.Len())
		bySeq[c.seq] = append(bySeq[c.seq], &samples[i])
	}
	if len(samples) == 0 {
		return samples, nil
	}
	var document *contract.Document
	if slices.ContainsFunc(samples, func(s report.Sample) bool { return s.ID == catalogue.OffSchema }) {
		if document, err = r.Document(); err != nil {
			return nil, err
		}
	}
	clean, err := r.cleaner()
	if err != nil {
		return nil, err
	}
	// To read one exchange takes most of the work of reading its whole part, so samples and steps are read together.
	seqs := slices.AppendSeq(slices.Collect(maps.Keys(bySeq)), maps.Keys(allSteps))
	slices.Sort(seqs)
	err = r.Run.Visit(slices.Compact(seqs), func(_ int, x *run.Exchange) {
		for _, sample := range bySeq[x.Seq] {
			sample.Details = Details(document, sample.ID, sample.Operation, x)
			clean.details(x, sample.Details)
			sample.Summary = clean.sentence(sample.Summary)
			sample.Exchange = shortened(clean.exchange(x), sampleBytes(len(samples)))
			sample.Message = message.Quote(sample.Exchange, r.facts.Schemes)
		}
		allSteps.fill(x, clean)
	})
	return samples, err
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
