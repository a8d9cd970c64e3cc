package proof

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof/internal/draft"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

const (
	// mostEarlierWrites is how far back a search goes when what a finding is known to need is not enough.
	mostEarlierWrites = 100
	// repeatedRequests is about how many requests go on finding out whether a problem is flaky.
	repeatedRequests = 5
	// mostThrottled is how often a try is repeated because the target asked for a slower pace.
	mostThrottled = 3
)

// search is the work on one problem.
type search struct {
	*shrinker
	// example is the finding that is being tried.
	example finding
	// judge has only the problem's rule.
	judge   *analyse.Judge
	stage   string
	tag     string
	outcome *Outcome
	// judged is the failing exchange of the last try that the rule found the problem in.
	judged *run.Exchange
	// shown is the last try that showed the problem.
	shown attempt
	// err is the first failure of a try. No try is made after it.
	err error
}

func (s *shrinker) newSearch(ctx context.Context, f finding, stage string) (*search, error) {
	o := s.Judge().Options
	// The run of each try holds the document and the base path.
	o.Spec, o.BasePath = "", nil
	o.Progress, o.Note = nil, nil
	o.Checks, o.KeepSecrets = []string{f.id}, false
	judge, err := analyse.NewJudge(ctx, o)
	outcome := newOutcome(newGroup(s.Judge(), f))
	return &search{shrinker: s, example: f, judge: judge, stage: stage, tag: replay.NewTag(), outcome: outcome}, err
}

// attempt is one sending of some exchanges.
type attempt struct {
	// tag is what the search's tag was swapped for.
	tag string
	// steps are the requests that went out, as the run has them, and sent what came of each, unmasked.
	steps, sent []*run.Exchange
	secrets     []string
	// doubt is the first reason why a request fell short of the recorded one.
	doubt string
	// throttled means that the target asked for a slower pace, and refused that the attempt was ended early.
	throttled, refused bool
}

// errRefused ends an attempt early.
var errRefused = errors.New("a step was refused")

// send plays the exchanges once, with new names for all that they make. It stops at a refusal of one of
// the vital ones, which are given by their Seq.
func (s *search) send(ctx context.Context, exchanges []*run.Exchange, vital []int64) (a attempt, err error) {
	for range mostThrottled {
		a, err = s.sendOnce(ctx, exchanges, vital)
		if err != nil || !a.throttled {
			break
		}
	}
	return a, err
}

func (s *search) sendOnce(ctx context.Context, exchanges []*run.Exchange, vital []int64) (attempt, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	a := attempt{tag: replay.NewTag()}
	var fresh []*run.Exchange
	for _, x := range exchanges {
		fresh = append(fresh, retagged(x, s.tag, a.tag))
	}
	sent := &memory{}
	err := s.player.PlayInstead(ctx, fresh, sent, func(result replay.Result) {
		a.doubt = cmp.Or(a.doubt, result.Unsent, result.Doubt)
		x := result.Exchange
		if x == nil {
			return
		}
		a.steps = append(a.steps, result.Recorded)
		s.everSent[result.Recorded.Seq] = true
		a.throttled = a.throttled || x.Status == http.StatusTooManyRequests && result.Recorded.Status != x.Status
		if x.Status/100 == 4 && slices.Contains(vital, result.Recorded.Seq) {
			stop(errRefused)
		}
	})
	a.sent, a.secrets = sent.exchanges, sent.secrets
	s.outcome.Requests += len(a.sent)
	a.refused = errors.Is(err, errRefused)
	if a.refused {
		return a, nil
	}
	return a, err
}

// vital lists the steps that were served when the problem last showed, if the same steps are now to go with
// other inputs. The search has tried to do without each, so there is no use in going on once one is refused.
func (s *search) vital(exchanges []*run.Exchange) (seqs []int64) {
	sameStep := func(a, b *run.Exchange) bool { return a.Seq == b.Seq }
	if !slices.EqualFunc(exchanges, s.shown.steps, sameStep) {
		return nil
	}
	for i, x := range s.shown.sent[:len(exchanges)-1] {
		if served(x.Status) {
			seqs = append(seqs, exchanges[i].Seq)
		}
	}
	return seqs
}

func retagged(x *run.Exchange, old, tag string) *run.Exchange {
	swap := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte(old), []byte(tag)) }
	x = x.Clone()
	x.Target = string(swap([]byte(x.Target)))
	x.Request.Body = swap(x.Request.Body)
	return x
}

func (s *search) shows(ctx context.Context, exchanges []*run.Exchange) bool {
	return s.test(ctx, exchanges) == draft.Shown
}

// test makes one try, unless the budget is spent.
func (s *search) test(ctx context.Context, exchanges []*run.Exchange) draft.Result {
	if s.err != nil {
		return draft.Lost
	}
	if s.outcome.Tries == s.options.Tries {
		s.outcome.NotMinimal = "the tries ran out; allow more with --tries"
		return draft.Lost
	}
	s.outcome.Tries++
	s.Judge().Options.Progress(s.stage, int64(s.outcome.Tries), 0)
	var shown bool
	a, err := s.send(ctx, exchanges, s.vital(exchanges))
	if err == nil && !a.refused {
		shown, err = s.hasProblem(ctx, a)
	}
	s.err = err
	if shown {
		s.shown = a
		return draft.Shown
	}
	// The first tries are the nearest to the recording, and so say most about a problem that never shows.
	if s.outcome.Tries <= 2 {
		s.outcome.Reason = s.whyNot(a)
	}
	if x := s.failing(a); x != nil && served(x.Status) && s.example.failed() {
		return draft.Served
	}
	return draft.Lost
}

// failing returns what came of the request that the example is charged to, or nil.
func (s *search) failing(a attempt) *run.Exchange {
	at := slices.IndexFunc(a.steps, func(x *run.Exchange) bool { return x.Seq == s.example.seq })
	if at < 0 {
		return nil
	}
	return a.sent[at]
}

func (s *search) whyNot(a attempt) string {
	x := s.failing(a)
	switch {
	case x == nil:
		return fmt.Sprintf("exchange %d was not sent: %s", s.example.seq, a.doubt)
	case x.Status == s.example.status:
		return fmt.Sprintf("exchange %d got %s as before, but not this problem", s.example.seq, statusName(x.Status))
	}
	reason := fmt.Sprintf("exchange %d got %s in place of %s",
		s.example.seq, statusName(x.Status), statusName(s.example.status))
	if a.doubt != "" {
		reason += "; of it or an earlier request: " + a.doubt
	}
	return reason
}

// hasProblem asks the rule only when the replies leave the answer open, since judging takes far longer than
// sending. The finished case is judged in full.
func (s *search) hasProblem(ctx context.Context, a attempt) (found bool, err error) {
	if !slices.ContainsFunc(a.sent, func(x *run.Exchange) bool { return x.Status/100 == s.example.status/100 }) {
		return false, nil
	}
	x := s.failing(a)
	if s.failsAlike(x) {
		return true, nil
	}
	err = inScratch(func(scratch string) error {
		dir := filepath.Join(scratch, "try")
		if err := s.store(a, dir); err != nil {
			return err
		}
		findings, _, err := findingsIn(ctx, s.judge, dir)
		found = slices.ContainsFunc(findings, func(f finding) bool {
			// A problem's id changes with the names in its cause and, on no operation, with those in its path.
			sameRequest := a.steps[f.seq-1].Seq == s.example.seq && f.operation == s.example.operation
			sameCause := strings.ReplaceAll(f.cause, a.tag, "") == s.example.cause
			return f.problem == s.example.problem || sameRequest && f.id == s.example.id && sameCause
		})
		return err
	})
	if found {
		s.judged = cmp.Or(x, a.sent[0])
	}
	return found, err
}

// failsAlike reports whether the server failed on the same path, with the very reply that was last judged.
// A user's rule may look at anything, and so is always asked.
func (s *search) failsAlike(x *run.Exchange) bool {
	builtIn := len(s.judge.Selection.Chosen) == 1 && s.judge.Selection.Chosen[0].File == ""
	if x == nil || s.judged == nil || !builtIn || s.example.status < 500 || len(s.example.evidence) > 0 {
		return false
	}
	path, _, _ := strings.Cut(x.Target, "?")
	judgedPath, _, _ := strings.Cut(s.judged.Target, "?")
	return path == judgedPath && x.Status == s.judged.Status && bytes.Equal(x.Reply.Body, s.judged.Reply.Body)
}

// store makes a masked run of an attempt.
func (s *search) store(a attempt, dir string) error {
	options := s.recordOptions(s.player)
	options.Run.Scratch, options.Mask.Keep = true, false
	recorder, err := record.Begin(dir, options)
	if err != nil {
		return err
	}
	for _, secret := range a.secrets {
		recorder.Know(secret)
	}
	for _, x := range a.sent {
		recorder.AddDecoded(x.Clone())
	}
	return recorder.Close()
}

// start is a sequence that has shown the problem more than once.
type start struct {
	exchanges []*run.Exchange
	// tagged is false if they have the recorded names for what they make.
	tagged bool
	// lingers means that a part of them, which at first showed nothing by itself, now does: the target
	// has kept what the others did, and so cannot show which of them are needed.
	lingers bool
}

// reproduce looks for a start, from the fewest requests to the most. It returns nil if there is none.
func (s *search) reproduce(ctx context.Context, examples []finding) (*start, error) {
	for _, f := range examples {
		found, err := s.reproduceFrom(ctx, f, union(s.needs, f.exchanges()))
		if found != nil || err != nil || s.outcome.Verdict == Flaky {
			return found, err
		}
	}
	if !mayWrite(s.options.Send) {
		return nil, nil
	}
	f := examples[0]
	if seqs := s.withSettings(f); len(seqs) > len(union(s.needs, f.exchanges())) {
		found, err := s.reproduceFrom(ctx, f, seqs)
		if found != nil || err != nil || s.outcome.Verdict == Flaky {
			return found, err
		}
	}
	earlier, err := s.whole.WritesBefore(f.seq, mostEarlierWrites)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	needs, err := s.whole.Needs(earlier, s.options.Send)
	if err != nil {
		return nil, err
	}
	seqs := slices.Concat(union(needs, earlier), s.withSettings(f))
	return s.reproduceFrom(ctx, f, slices.Compact(slices.Sorted(slices.Values(seqs))))
}

// reproduceFrom tries the finding's own exchanges, and then all of seqs. It tries both with new names for what
// they make, and then with the recorded names, in case the problem lies in one of those.
func (s *search) reproduceFrom(ctx context.Context, f finding, seqs []int64) (*start, error) {
	s.example = f
	recorded, err := s.fetch(seqs)
	if err != nil {
		return nil, err
	}
	versions := [][]*run.Exchange{replay.Tagged(recorded, s.tag)}
	if !slices.EqualFunc(versions[0], recorded, sameRequest) {
		versions = append(versions, recorded)
	}
	own := union(s.logins, f.exchanges())
	for i, all := range versions {
		alone := only(all, own)
		found := &start{exchanges: alone, tagged: i == 0}
		if !s.shows(ctx, alone) {
			if len(alone) == len(all) || !s.shows(ctx, all) {
				continue
			}
			found.exchanges = all
			found.lingers = s.lingers(ctx, all, own, union(s.needs, f.exchanges()))
		}
		if !s.showsAgain(ctx, found.exchanges) && s.outcome.NotMinimal == "" {
			s.outcome.Verdict, s.outcome.Reason = Flaky, "the same requests showed it, and then did not"
			return nil, s.err
		}
		return found, s.err
	}
	return nil, s.err
}

// showsAgain looks for flakiness before the search begins, which would take a try that fails by chance for an
// input that matters. A short sequence is cheap, and so is repeated more often.
func (s *search) showsAgain(ctx context.Context, exchanges []*run.Exchange) bool {
	for range max(1, repeatedRequests/len(exchanges)) {
		if !s.shows(ctx, exchanges) {
			return false
		}
	}
	return true
}

func sameRequest(a, b *run.Exchange) bool {
	return a.Target == b.Target && bytes.Equal(a.Request.Body, b.Request.Body)
}

// fetch returns recorded exchanges in the order in which they were sent.
func (s *search) fetch(seqs []int64) ([]*run.Exchange, error) {
	return s.Run.Fetch(s.whole.Ordered(seqs))
}

func (s *search) reduce(ctx context.Context, from *start) *draft.Draft {
	if from.lingers {
		s.outcome.NotMinimal = "the target keeps what the earlier steps do, so none could be dropped or changed"
	}
	return draft.Reduce(from.exchanges, draft.Options{
		Test:        func(exchanges []*run.Exchange) draft.Result { return s.test(ctx, exchanges) },
		Failing:     s.example.seq,
		Template:    s.example.template,
		Crashes:     s.example.failed(),
		OnlyFailing: from.lingers,
		Tag:         s.tag,
		Schemes:     s.recording.Schemes,
	})
}
