// Package replay sends a run's requests again, as they were stored, and records what comes back. It
// keeps no cookies, follows no redirect and sends nothing twice. It judges nothing.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync"
	"time"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// The defaults and limits of Options.
const (
	DefaultTimeout = 10 * time.Second
	DefaultMaxWait = time.Minute
	MaxConcurrency = 1024
)

// mostUnreached is how many requests in a row may fail to connect before the replay gives up.
const mostUnreached = 10

// timeToDie is how long a target may still take connections after it has dropped a request. A process that
// crashes does not close all its sockets at once.
const timeToDie = 100 * time.Millisecond

// Options say where and how requests are sent.
type Options struct {
	Target wire.TargetOptions
	// AllowWrites lets methods that write go to a target that is not on loopback.
	AllowWrites bool
	// KeepHost sends the stored Host header in place of the target's.
	KeepHost bool
	// Auth holds LABEL=VALUE pairs, and Headers "Name: value" lines.
	Auth, Headers []string
	// Accounts are the users of an auth file.
	Accounts []*Account

	// Concurrency is the number of connections, 1 if 0. Rate is the most requests a second, if set.
	// Paced keeps the recorded times between requests.
	Concurrency int
	Rate        float64
	Paced       bool
	// Pace is optional.
	Pace *Pace
	// Timeout is for one reply. MaxWait caps a wait that the target asks for.
	Timeout, MaxWait time.Duration

	Recording
}

// Recording is what has to be known of the run that the requests come from.
type Recording struct {
	// Verbatim means that requests were stored as they went on the wire, so what one lacks is not added.
	Verbatim bool
	// HadCallers means that some credentials were accepted, so the requests with none, or with bad ones, are left so.
	HadCallers bool
	// BasePath is replaced by the path of the target's URL, if that has one.
	BasePath string
	Schemes  []mask.Scheme
}

// Result is what came of one stored request.
type Result struct {
	Recorded *run.Exchange
	// Unsent says why the request did not go out. Doubt says how it fell short of the recorded one.
	Unsent, Doubt string
	// Impersonated means that a credential from Options.Headers went in place of the caller's own.
	Impersonated bool
	// MadeUp is the label of a password whose value was made up.
	MadeUp string
	// MayBeStale marks a request that names, under another noun, an identifier that the target has replaced.
	MayBeStale bool
	// Exchange is the new one, as stored. It is nil if Unsent, and lasts only for the call.
	Exchange *run.Exchange
}

// UnreachableError ends a replay whose target takes no connections.
type UnreachableError struct{ Origin, Reason string }

func (e *UnreachableError) Error() string {
	return "the replay stopped, since " + e.Origin + " cannot be reached: " + e.Reason
}

// Player sends one Sequence.
type Player struct {
	options     Options
	target      *wire.Target
	credentials *credentials
	survey      *survey
	sequence    *Sequence
	readOnly    bool
	moves       bool
	hostLine    run.Headers

	// turn is held while a request is taken and, if a pace is set, until it may go.
	turn         sync.Mutex
	next         func() (*run.Exchange, error, bool)
	began, first time.Time

	// mu guards the rest. flying are the requests that have been taken and have not ended.
	mu        sync.Mutex
	flying    []*job
	carried   carried
	session   session
	pace      *Pace
	unreached int
	// silent is true if the last request that went out got no whole reply.
	silent bool
}

// New checks that the sequence may be sent with these options. It connects to nothing.
func New(s *Sequence, o Options) (*Player, error) {
	target, err := wire.NewTarget(o.Target)
	if err != nil {
		return nil, err
	}
	o.Concurrency, o.Timeout, o.MaxWait = cmp.Or(o.Concurrency, 1), cmp.Or(o.Timeout, DefaultTimeout), cmp.Or(o.MaxWait, DefaultMaxWait)
	p := &Player{
		options: o, target: target, sequence: s, readOnly: !o.AllowWrites && !wire.Loopback(target.Host),
		hostLine: run.AppendHeader(nil, "Host", target.Authority), pace: cmp.Or(o.Pace, &Pace{}),
	}
	switch {
	case o.Concurrency < 1 || o.Concurrency > MaxConcurrency:
		return nil, fmt.Errorf("--concurrency must be from 1 to %d", MaxConcurrency)
	case o.Rate != 0 && !(o.Rate >= 1e-3), o.Timeout < 0, o.MaxWait < 0:
		return nil, errors.New("--rate, --timeout and --max-wait must be above 0")
	case o.Paced && o.Rate > 0:
		return nil, errors.New("--rate and --paced both set the pace; give one of them")
	case o.Paced && s.run.Manifest.Source.ClockStep == 0:
		return nil, errors.New("the recording has no times for --paced to follow; use --rate")
	case p.readOnly && s.writes > 0:
		return nil, fmt.Errorf(`%d of the requests may change data, and %s is not on loopback; pass --allow-writes, or leave them out with --where "method = 'GET'"`, s.writes, target.Host)
	}
	if p.credentials, err = parseCredentials(o.Auth, o.Headers, o.Schemes); err != nil {
		return nil, err
	}
	if p.survey, err = surveyRun(s.run, p.credentials.values); err != nil {
		return nil, err
	}
	if p.moves, err = mustMove(s, o.BasePath, target.Path); err != nil {
		return nil, err
	}
	return p, p.castAccounts()
}

// mustMove reports whether the path of the target's URL has to take the place of the base path.
func mustMove(s *Sequence, basePath, targetPath string) (bool, error) {
	if under(basePath, targetPath) {
		return false, nil
	}
	if basePath != "" {
		return true, nil
	}
	// With no base path, the first requests show whether they have the target's path already.
	var seen, have int
	for x, err := range s.All() {
		if err != nil {
			return false, err
		}
		if under(x.Target, targetPath) {
			have++
		}
		if seen++; seen == pathsSurveyed {
			break
		}
	}
	return 2*have < seen, nil
}

const pathsSurveyed = 1000

// BasePath is what the new run has in place of the recording's.
func (p *Player) BasePath() string {
	if p.moves {
		return p.target.Path
	}
	return p.options.BasePath
}

// Recorder takes the new exchanges, as a record.Recorder does.
type Recorder interface {
	// Know is told each value that takes the place of a label, before the exchange that holds it is added.
	Know(secret string)
	AddDecoded(*run.Exchange)
	Err() error
}

// Play sends the requests and adds each exchange to recorder. done is told of each request that had
// its turn, one at a time.
func (p *Player) Play(ctx context.Context, recorder Recorder, done func(Result)) error {
	return p.play(ctx, p.sequence.All(), recorder, done)
}

// PlayInstead is Play for exchanges of the same run that have been chosen or changed since. It can be
// called again and again, and each time forgets the identifiers and logins of the time before.
func (p *Player) PlayInstead(ctx context.Context, exchanges []*run.Exchange, to Recorder, done func(Result)) error {
	p.carried, p.session = carried{}, session{}
	return p.play(ctx, func(yield func(*run.Exchange, error) bool) {
		for _, x := range exchanges {
			if !yield(x, nil) {
				return
			}
		}
	}, to, done)
}

func (p *Player) play(
	ctx context.Context, all iter.Seq2[*run.Exchange, error], recorder Recorder, done func(Result),
) error {
	for _, a := range p.cast() {
		p.logIn(ctx, a)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	next, release := iter.Pull2(all)
	defer release()
	p.next, p.began = next, time.Now()
	var workers sync.WaitGroup
	for range p.options.Concurrency {
		workers.Go(func() {
			c := connection{quiet: map[int]int{}}
			defer c.close()
			for j := (&job{free: sync.Cond{L: &p.mu}}); p.take(ctx, j, stop); c.rest() {
				reached := p.send(ctx, &c, j, recorder)
				if c.shortage != nil {
					stop(fmt.Errorf("the replay stopped, since %w; try a lower --concurrency", c.shortage))
				}
				if err := p.land(j, reached, done); err != nil {
					stop(err)
				}
				if err := recorder.Err(); err != nil {
					stop(err)
				}
			}
		})
	}
	workers.Wait()
	// A target that died on one of the last requests has had no chance to refuse ten.
	if p.silent && ctx.Err() == nil {
		time.Sleep(timeToDie)
		conn, err := p.target.Dial(ctx)
		if shortage := wire.AsShortage(err); shortage != nil {
			return shortage
		}
		if err != nil {
			return &UnreachableError{p.target.Origin, wire.DialFailure(err).Reason}
		}
		_ = conn.Close()
	}
	return context.Cause(ctx)
}

func (p *Player) send(ctx context.Context, c *connection, j *job, recorder Recorder) (reached bool) {
	if j.result.Unsent == "" {
		p.build(j)
	}
	if j.result.Unsent != "" {
		return false
	}
	// Requests that are ready then leave together, and a target on this machine is woken once for all.
	runtime.Gosched()
	x := &j.next
	if reached = c.roundTrip(ctx, p, j.wire, x); x.Outcome != run.Answered && ctx.Err() != nil {
		x.Ending, x.TimedOut, x.Reason = run.CaptureEnded, "", "the replay ended first"
	}
	if c.shortage != nil {
		j.result.Unsent = c.shortage.Error()
		return false
	}
	// Identifiers are taken before masking can hide one.
	if run.DecodeReply(x); len(j.promised) > 0 {
		j.given = handouts(j.given, x)
	}
	j.heed(x)
	j.renewals = j.renewalsIn(x)
	for _, label := range j.labels {
		recorder.Know(j.values[label])
	}
	for _, r := range j.renewals {
		recorder.Know(r.value)
	}
	recorder.AddDecoded(x)
	j.result.Exchange = x
	return reached
}

func (p *Player) land(j *job, reached bool, done func(Result)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leave(j)
	p.carried.learn(j)
	p.session.learn(j)
	done(j.result)
	x := j.result.Exchange
	if x != nil {
		p.silent = x.Outcome != run.Answered
	}
	switch {
	case x == nil:
	case reached:
		p.unreached = 0
		end := x.SentAt.Add(x.Elapsed)
		if wait := min(toldToWait(x, end), p.options.MaxWait); wait > 0 && end.Add(wait).After(p.pace.waitUntil) {
			p.pace.waitUntil = end.Add(wait)
		}
	default:
		if p.unreached++; p.unreached >= mostUnreached {
			return &UnreachableError{p.target.Origin, x.Reason}
		}
	}
	return nil
}
