package proof

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/rejudge/rejudge/analyse/proof/internal/draft"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// This file deals with what tries leave on the target. A step can seem needless only because an earlier try, of
// this problem or another, has done its work. The case then shows nothing on a fresh server, and would pass there.

// withLeftovers returns a HAR file of the case's steps, together with the writes that the problem may need and
// that some try has sent. It is nil if the case lacks none of those, or if the whole does not show the problem.
func (s *search) withLeftovers(
	ctx context.Context, from *start, reduced *draft.Draft, dir string,
) (json.RawMessage, error) {
	settings := seqsOf(settingsOf(s.settings, s.example.exchanges()))
	seqs := union(s.needs, slices.Concat(s.example.exchanges(), settings))
	for _, x := range from.exchanges {
		seqs = append(seqs, x.Seq)
	}
	exchanges, err := s.fetch(slices.Compact(slices.Sorted(slices.Values(seqs))))
	if err != nil {
		return nil, err
	}
	if from.tagged {
		exchanges = replay.Tagged(exchanges, s.tag)
	}
	exchanges = replay.Without(exchanges, func(x *run.Exchange) bool { return !s.everSent[x.Seq] })
	steps := reduced.Exchanges()
	leftovers := slices.DeleteFunc(slices.Clone(exchanges), func(x *run.Exchange) bool {
		return !replay.Wrote(x) || slices.ContainsFunc(steps, func(step *run.Exchange) bool { return step.Seq == x.Seq })
	})
	if len(leftovers) == 0 {
		return nil, nil
	}
	for _, x := range leftovers {
		request := mask.ShareText(x.Method + " " + x.Target)
		if slices.Contains(settings, x.Seq) && !slices.Contains(s.outcome.MayNeed, request) {
			s.outcome.MayNeed = append(s.outcome.MayNeed, request)
		}
	}
	return s.harIfShown(ctx, exchanges, dir)
}

// withSettings lists what a finding needs, with the settings before it that may be sent, and what those need.
func (s *search) withSettings(f finding) []int64 {
	settings := settingsToSend(s.settings, f.exchanges(), s.options.Send)
	return union(s.needs, slices.Concat(f.exchanges(), settings))
}

// lingers reports whether a part of the exchanges, which at first showed nothing, shows the problem now that
// all have been sent. The parts are given by Seq.
func (s *search) lingers(ctx context.Context, all []*run.Exchange, parts ...[]int64) bool {
	return slices.ContainsFunc(slices.CompactFunc(parts, slices.Equal), func(part []int64) bool {
		return len(part) < len(all) && s.shows(ctx, only(all, part))
	})
}

func only(exchanges []*run.Exchange, seqs []int64) []*run.Exchange {
	return replay.Without(exchanges, func(x *run.Exchange) bool { return !slices.Contains(seqs, x.Seq) })
}
