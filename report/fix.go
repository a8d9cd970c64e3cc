package report

import "slices"

// Fix is what a rule's head says of the reply that shows its fault to be gone. Baselines and replay
// both go by it, since a fault is also missing when the request never got as far as the bug.
type Fix struct {
	// Refusals are the statuses that mend a fault which lay in letting a request in.
	Refusals []int
	// NeedsLikeReply marks a rule about what a reply holds. A reply with another status holds something else.
	NeedsLikeReply bool
}

// Reaches reports whether a request that is now answered with one status got as far as it did when it
// was answered with another. A status of 0 is no reply.
func (f Fix) Reaches(was, now int) bool {
	failedBefore := was == 0 || was >= 500
	switch {
	case now == was, Absent(now) && Absent(was):
		return true
	case !failedBefore && slices.Contains(f.Refusals, now):
		return true
	case now >= 500, circumstantial(now), redirected(now) && !redirected(was):
		return false
	case failedBefore:
		return true
	case f.NeedsLikeReply:
		return false
	case was < 400:
		return now < 400
	}
	// One that is now let in, where it was not before, met other data or other credentials.
	return !circumstantial(was)
}

// TurnedAway reports whether a status says that the caller was not let in, so the API did none of its work.
func TurnedAway(status int) bool { return slices.Contains([]int{401, 403, 407, 429}, status) }

// Absent reports whether a status says that there is no such thing.
func Absent(status int) bool { return status == 404 || status == 410 }

// circumstantial reports whether a status depends on who asks, when, and what the target holds.
func circumstantial(status int) bool {
	others := []int{402, 405, 408, 409, 421, 423, 425, 426, 451}
	return TurnedAway(status) || Absent(status) || slices.Contains(others, status)
}

// redirected is the answer of a gateway that wants HTTPS or a login. A 304 comes from the API itself.
func redirected(status int) bool { return status/100 == 3 && status != 304 }
