package analyse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/catalogue"
)

// resent is what came of sending one exchange again.
type resent struct {
	// seq is in the new run, and 0 if the request did not go out.
	seq      int64
	was, now int
	// doubt says why the exchange can prove no fix, whatever its status.
	doubt string
	// emptied marks a reply that has an empty list, and less than half of what the recorded one had.
	emptied bool
	// late marks a reply that the recorded client would not have waited for.
	late bool
}

// noProof says why an exchange that lacks the fault does not show it fixed; "" if it does show that.
func (r resent) noProof(f fault) string {
	switch {
	case r.doubt != "":
		return r.doubt
	case r.emptied && f.id == catalogue.OffSchema:
		return "the new reply has an empty list, and much less to judge"
	case r.late && f.id == "SECURITY_CALL_TIMEOUT":
		return "a reply came, but still too late"
	case !r.reachesFault(f):
		return fmt.Sprintf("%s in place of %s", statusName(r.now), statusName(r.was))
	}
	return ""
}

// reachesFault reports whether the new status shows that the request got as far as the fault once did.
func (r resent) reachesFault(f fault) bool {
	switch {
	case r.now == r.was, absent(r.now) && absent(r.was), r.was != 0 && r.was < 500 && slices.Contains(refusalsThatFix(f), r.now):
		return true
	case r.now >= 500, turnedAway(r.now), redirected(r.now) && !redirected(r.was):
		return false
	case r.was == 0 || r.was >= 500:
		return true
	case f.id == catalogue.OffSchema || f.id == catalogue.UndeclaredContentType:
		return false // another status has another schema
	case r.was < 400:
		return r.now < 400
	}
	// One that was turned away and is now let in met other data or other credentials, unless the
	// run showed that it should have been let in.
	return !turnedAway(r.was) || f.evidence != ""
}

// turnedAway lists the statuses that depend on who asks, when, and what the target holds.
func turnedAway(status int) bool {
	return slices.Contains([]int{401, 402, 403, 404, 405, 407, 408, 409, 410, 421, 423, 425, 426, 429, 451}, status)
}

// redirected is the answer of a gateway that wants HTTPS or a login. A 304 comes from the API itself.
func redirected(status int) bool { return status/100 == 3 && status != 304 }

// refusalsThatFix are for the kinds whose fault is that a request was let in.
func refusalsThatFix(f fault) []int {
	switch f.id {
	case "HTTP_NONWORKING_DELETE":
		return []int{404, 410}
	case "SECURITY_IGNORE_ANONYMOUS", "SECURITY_ANONYMOUS_MODIFICATIONS", "SECURITY_DECLARED_AUTH_NOT_ENFORCED":
		return []int{401, 403}
	case "SECURITY_EXISTENCE_LEAKAGE", "SECURITY_INCONSISTENT_WRITE_AUTHORIZATION":
		return []int{403, 404}
	case "SECURITY_HIDDEN_ACCESSIBLE_ENDPOINT":
		return []int{403, 404, 405}
	}
	if f.id == "SCHEMA_VALIDATION_BYPASS" || f.id == "SECURITY_MASS_ASSIGNMENT" || f.id == "SECURITY_SSRF" || strings.HasSuffix(f.id, "_INJECTION") {
		return []int{400, 413, 415, 422}
	}
	if f.evidence != "" {
		return []int{412}
	}
	return nil
}

func absent(status int) bool { return status == 404 || status == 410 }
