package study

import (
	"context"
	"errors"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/analyse/internal/unique"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

// pass is one reading of a run, for all that needs no rule.
type pass struct {
	*measures
	counts   *counts
	timeline timeline
	scope    analyse.Scope
	// plan and tally are nil with no document.
	plan  *plan
	tally *usage.Tally

	// operations holds those that were requested, by name.
	operations map[string]operation
	credited   []curve.Moment
	similar    []*unique.Similar
	keyed      unique.Keyed

	// setAside lists the Seq of each exchange that does not count.
	setAside []int64
	last     curve.Moment

	sawBody, missedBody, sawHeaders, errorsUnheard bool
}

func (s *study) newPass(ctx context.Context, r *analyse.Judged, c *counts) (*pass, error) {
	scope, err := r.Scope(ctx)
	if err != nil {
		return nil, err
	}
	p := &pass{counts: c, scope: scope, operations: map[string]operation{}, measures: &measures{
		Timed: r.Run.Manifest.Source.ClockStep > 0, Series: map[string]series{}, Unknown: map[string]string{},
		Start: c.start.UnixMicro(), Whole: extent{Micros: c.length.Microseconds(), Replies: c.replies},
		BasePath: scope.BasePath, Notes: scope.Notes(),
	}}
	if s.bucketsErrors {
		for _, rule := range restgymRules(r.Labels["api"]) {
			p.similar = append(p.similar, unique.NewSimilar(rule))
		}
	}
	document, err := r.Document()
	if document != nil {
		p.plan = s.plan(r.DocumentHash, document)
		p.tally, p.credited = usage.NewTally(document, usage.OnlyCriteria), make([]curve.Moment, len(document.Operations))
		p.Operations = operationsOf(document)
	}
	return p, err
}

func (p *pass) read(ctx context.Context, r *run.Run) error {
	columns := []string{
		"seq", "sent_at", "elapsed_nanos", "method", "origin", "target", "outcome", "status", "recorded_operation",
		"request_headers", "request_headers_state", "request_body", "response_headers", "response_headers_state", "response_body", "response_body_state",
	}
	for x, err := range r.All(columns...) {
		if err == nil && x.Seq%1024 == 0 {
			err = ctx.Err()
		}
		if err == nil {
			err = p.add(x)
		}
		if err != nil {
			return err
		}
	}
	return p.finish()
}

// position turns a Seq into a place among the exchanges that count.
func (p *pass) position(seq int64) int64 {
	before, _ := slices.BinarySearch(p.setAside, seq)
	return seq - int64(before)
}

// moment takes a sighting with no time of its own for one at the start.
func (p *pass) moment(s sighting) curve.Moment {
	return curve.Moment{Request: p.position(s.seq), Micros: max(s.micros, p.Start)}
}

func (p *pass) add(x *run.Exchange) error {
	if _, aside := p.scope.SetAside[x.Origin]; aside {
		p.setAside = append(p.setAside, x.Seq)
		return nil
	}
	at := p.advance(x)
	path, declared, name := p.scope.Locate(x)
	o := operation{Name: name}
	if declared != nil {
		o.Method, o.Template = declared.Method, declared.Template
	}
	p.operations[name] = o
	if p.tally != nil {
		p.tally.Add(x, path, declared, usage.Moment(at))
	}
	if x.Succeeded() {
		p.credit(x, at)
	}
	if unique.IsError(x) {
		return p.addError(x, at)
	}
	return nil
}

// advance counts an exchange, and returns its moment.
func (p *pass) advance(x *run.Exchange) curve.Moment {
	// One with no time of its own is taken to have been sent with the one before it.
	at := curve.Moment{Request: p.last.Request + 1, Micros: p.last.Micros}
	if !x.SentAt.IsZero() {
		at.Micros = x.SentAt.UnixMicro()
	} else if at.Request == 1 {
		p.Timed = false
	}
	p.timeline = p.timeline.add(x.Status, at.Micros-p.last.Micros)
	p.last = at
	if at.Request%curve.Stride == 0 {
		p.Checkpoints = append(p.Checkpoints, checkpoint{at.Micros, at.Micros + x.Elapsed.Microseconds()/2})
	}
	p.Answered = p.Answered || x.Status != 0
	p.sawBody = p.sawBody || len(x.Reply.Body) > 0
	p.missedBody = p.missedBody || x.Status != 0 && x.Reply.BodyState == run.NotRecorded
	p.sawHeaders = p.sawHeaders || x.Reply.HeadersState != run.NotRecorded
	return at
}

// hasBodies takes no empty body for a sign that the recording holds bodies, since a 204 has one in any recording.
func (p *pass) hasBodies() bool { return p.sawBody || p.Answered && !p.missedBody }

func (p *pass) credit(x *run.Exchange, at curve.Moment) {
	if p.plan == nil || p.plan.restgym == nil {
		return
	}
	wanted := func(i int) bool { return p.credited[i].Request == 0 || p.credited[i].Micros > at.Micros }
	if i := p.plan.restgym.Credit(x.Method, x.Target, wanted); i >= 0 {
		p.credited[i].See(at)
	}
}

func (p *pass) addError(x *run.Exchange, at curve.Moment) error {
	p.errorsUnheard = p.errorsUnheard || unique.LacksBody(x)
	if p.errorsUnheard {
		return nil
	}
	p.keyed.Add(x, at)
	for _, s := range p.similar {
		if err := s.Add(x.Status, x.Reply.Body, at); err != nil {
			return err
		}
	}
	return nil
}

// keep stores a metric's series, or why it has none.
func (p *pass) keep(id string, first []curve.Moment, of int, unknown string) {
	if unknown != "" {
		p.Unknown[id] = unknown
		return
	}
	p.Series[id] = series{slices.DeleteFunc(first, func(m curve.Moment) bool { return m.Request == 0 }), of}
}

func unless(known bool, why string) string {
	if known {
		return ""
	}
	return why
}

func (p *pass) finish() error {
	p.Whole.Requests = p.last.Request
	answered := map[string][]curve.Moment{}
	for _, a := range p.counts.answered {
		answered[a.answer] = append(answered[a.answer], p.moment(a.sighting))
	}
	var messages []curve.Moment
	for _, first := range p.counts.messages {
		messages = append(messages, p.moment(first))
	}
	unnamed := unless(p.plan != nil || p.scope.HasNames, "neither a document nor the recording names the operations; give a document with --spec")
	p.keep(operations2xx, answered["2xx"], 0, unnamed)
	p.keep(operations500, answered["500"], 0, unnamed)
	p.keep(operations5xx, answered["5xx"], 0, unnamed)
	p.keep(operationsNoReply, answered[report.NoReply], 0, unnamed)
	p.keep(faults, nil, 0, unnamed)
	p.finishCoverage()

	unheard := unless(!p.errorsUnheard, "the body of a server error was not recorded")
	p.keep(errorsARATRL, p.keyed.Finish(), 0, unheard)
	p.keep(errorsMessage, messages, 0, unheard)
	for i, s := range p.similar {
		first, err := s.Finish()
		if err != nil {
			return err
		}
		why := unheard
		if undefined := s.Undefined(); undefined != nil {
			why = undefined.Error()
		}
		p.keep([]string{errorsRESTgym, errorsOldRESTgym}[i], first, 0, why)
	}
	return nil
}

func (p *pass) finishCoverage() {
	if p.plan == nil {
		for _, id := range append(interfaceCoverage(), restgymOperations, comparison.Share2xx) {
			p.Unknown[id] = "there is no document; give one with --spec"
		}
		return
	}
	p.keep(restgymOperations, p.credited, 0, unless(p.plan.restgym != nil, "a path of the document is no regular expression, which RESTgym needs it to be"))
	p.finishShare()
	criteria := p.tally.Criteria()
	for i, kind := range usage.Criteria() {
		c := criteria[kind]
		// With nothing declared there is no share, and nothing to remark on.
		if c.Declared == 0 {
			continue
		}
		first := make([]curve.Moment, len(c.First))
		for k, at := range c.First {
			first[k] = curve.Moment(at)
		}
		p.keep(interfaceCoverage()[i], first, c.Declared, unless(c.Known(), "the recording lacks the headers"))
	}
}

// finishShare counts only declared operations, since a recording may name others.
func (p *pass) finishShare() {
	var first []curve.Moment
	for _, a := range p.counts.answered {
		if a.answer == "2xx" && p.operations[a.operation].Method != "" {
			first = append(first, p.moment(a.sighting))
		}
	}
	declared := len(p.Operations)
	p.keep(comparison.Share2xx, first, declared, unless(declared > 0, "the document declares no operation"))
}

func (p *pass) close() (err error) {
	for _, s := range p.similar {
		err = errors.Join(err, s.Close())
	}
	return err
}
