package report

import "slices"

// unexercised says why the absence of a fault proves nothing, or nothing if it shows a fix.
func (d *differ) unexercised(key gateKey, was EarlierFaults) string {
	now := d.now[key.place]
	answered := now.Requests - now.Replies.ByClass[NoReply]
	check, _ := d.checkOf(key.id)
	change := d.changeAt(key.place, was.Operation)
	unchecked := pair{change.Operation, key.id}
	switch {
	case key.place == "":
		return "requests that fit no operation cannot be matched between runs"
	case now.Name == "" && change.Operation == "":
		return "the endpoint was not called"
	case now.Name == "" || now.State == "" && (was.Operation.State != "" || !d.byCause):
		return "this run has no such operation"
	case now.Requests == 0:
		return "the operation was not called"
	case check.State != Ran:
		return "no rule looked for this kind"
	case answered == 0:
		return "the operation never answered"
	case d.isSuppressed(key):
		return "its faults are suppressed"
	case d.uncheckedReplies(unchecked, "") >= answered:
		return "no reply could be checked"
	case d.uncheckedReplies(unchecked, "shapeUnusable") > 0:
		return "a flaw in the document kept some replies from being checked"
	case !d.gotAsFar(key, check.Fix, was.Operation.Statuses):
		return "every request was turned away, or did not get as far as before"
	}
	return ""
}

func (d *differ) isSuppressed(key gateKey) bool {
	return slices.ContainsFunc(d.Suppressed, func(s Suppressed) bool {
		place := d.placeOfOccurrence(Occurrence{Operation: s.Operation, Endpoint: s.Endpoint})
		return key == d.key(place, s.ID, s.Cause)
	})
}

// uncheckedReplies counts those with one reason or, given none, with any.
func (r *Report) uncheckedReplies(key pair, reason string) (count int64) {
	for _, row := range r.NotChecked {
		for _, share := range row.Operations {
			if key == (pair{share.Operation, row.ID}) && (reason == "" || reason == row.Reason) {
				count += share.Replies
			}
		}
	}
	return count
}

// gotAsFar reports whether some reply of an operation shows that a request got as far as the
// baseline's best one. A report does not say which reply each fault was on.
func (d *differ) gotAsFar(key gateKey, fix Fix, before []int) bool {
	// Where the baseline gives no statuses, any reply that comes from the operation itself will do.
	was := 500
	if best := slices.IndexFunc(before, func(status int) bool { return !circumstantial(status) }); best >= 0 {
		was = before[best]
	} else if len(before) > 0 {
		was = before[0]
	}
	now := d.now[key.place].Statuses
	// A server that now fails in another way is still reached. But one failure can hide another, so only a reply that is
	// no failure shows the old one to be gone.
	if !fix.NeedsLikeReply && d.serverFailures[gateKey{place: key.place, id: key.id}] {
		was = 500
		now = filter(now, func(status int) bool { return status < 500 })
	}
	return slices.ContainsFunc(now, func(status int) bool { return fix.Reaches(was, status) })
}

// findServerFailures notes the places that have a kind which this run shows on 5xx replies alone.
func (d *differ) findServerFailures(present map[gateKey]bool) {
	only5xx := map[string]bool{}
	for _, g := range d.Groups() {
		only5xx[g.ID] = g.ByClass["5xx"] == g.Count
	}
	d.serverFailures = map[gateKey]bool{}
	for key := range present {
		d.serverFailures[gateKey{place: key.place, id: key.id}] = only5xx[key.id]
	}
}
