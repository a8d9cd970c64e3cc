package replay

import (
	"context"
	"slices"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// catchUp is how far a rate may run ahead to make good a sleep that ran long.
const catchUp = 10 * time.Millisecond

// Pace remembers when the next request may go. Players that take turns can share one.
type Pace struct{ rateAt, waitUntil time.Time }

// take loads the next request into j and returns when it may go.
func (p *Player) take(ctx context.Context, j *job, stop func(error)) bool {
	p.turn.Lock()
	x, err, more := p.next()
	if err != nil {
		stop(err)
	}
	if !more || ctx.Err() != nil {
		p.turn.Unlock()
		return false
	}
	j.load(x)
	j.grants = grantsOf(x, p.survey.obtainable)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, earlier := range p.flying {
		if j.mustFollow(earlier) {
			j.awaited, earlier.followers = j.awaited+1, append(earlier.followers, j)
		}
	}
	p.flying = append(p.flying, j)
	// With no pace to keep, a request that waits holds up only those that depend on it.
	if p.options.Rate > 0 || p.options.Paced {
		defer p.turn.Unlock()
	} else {
		p.turn.Unlock()
	}
	for j.awaited > 0 {
		j.free.Wait()
	}
	if p.sleepUntil(ctx, p.due(x)); ctx.Err() != nil {
		p.leave(j)
		return false
	}
	p.supply(j)
	if !p.carried.apply(j) {
		j.result.Doubt = noIdentifier
	}
	return true
}

// sleepUntil also waits as long as the target has asked, which a reply during the sleep may lengthen.
func (p *Player) sleepUntil(ctx context.Context, due time.Time) {
	for ctx.Err() == nil && (!due.IsZero() || !p.pace.waitUntil.IsZero()) {
		pause := max(time.Until(due), time.Until(p.pace.waitUntil))
		if pause <= 0 {
			return
		}
		p.mu.Unlock()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
}

// leave frees the requests that wait for j.
func (p *Player) leave(j *job) {
	p.flying = slices.DeleteFunc(p.flying, func(other *job) bool { return other == j })
	for _, follower := range j.followers {
		if follower.awaited--; follower.awaited == 0 {
			follower.free.Signal()
		}
	}
	j.followers = j.followers[:0]
}

// due is when the pace lets x go; the zero time is at once. It reads x only if a pace is set.
func (p *Player) due(x *run.Exchange) time.Time {
	switch {
	case p.options.Rate > 0:
		now, due := time.Now(), p.pace.rateAt
		if due.IsZero() || now.Sub(due) > catchUp {
			due = now
		}
		p.pace.rateAt = due.Add(time.Duration(float64(time.Second) / p.options.Rate))
		return due
	case p.options.Paced && !x.SentAt.IsZero():
		if p.first.IsZero() {
			p.first = x.SentAt
		}
		return p.began.Add(x.SentAt.Sub(p.first))
	}
	return time.Time{}
}
