package replay

import (
	"net/http"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Settings returns, for each wanted Seq, the last settings before it. A setting is a write that gives a value to
// something that the run did not make, as PUT /config does. Any later request may depend on it without naming it.
func (s *Sequence) Settings(wanted []int64) (map[int64][]int64, error) {
	all := map[int64][]int64{}
	for _, seq := range wanted {
		all[seq] = nil
	}
	var made recent[key, bool]
	var last []int64
	for x, err := range s.All() {
		if err != nil {
			return nil, err
		}
		if _, isWanted := all[x.Seq]; isWanted {
			all[x.Seq] = slices.Clone(last)
		}
		things := madeBy(x)
		if len(things) == 0 && setsValue(x) && !addressesAny(x, &made) {
			last = append(last[max(0, len(last)-mostHistory+1):], x.Seq)
		}
		for _, h := range things {
			made.put(h.key, true)
		}
	}
	return all, nil
}

// Wrote reports whether an exchange is a write that succeeded.
func Wrote(x *run.Exchange) bool { return writes(x.Method) && wentThrough(x) }

// setsValue leaves out logins, logouts and deletions, which could lock a replay out or destroy what it did not make.
func setsValue(x *run.Exchange) bool {
	changes := Wrote(x) && x.Method != http.MethodDelete && x.Status != http.StatusCreated
	hasValue := len(x.Request.Body) > len("{}") || strings.Contains(x.Target, "?") && !mask.Holds(x.Target)
	return changes && hasValue && !mask.Holds(x.Request.Body)
}

func addressesAny(x *run.Exchange, things *recent[key, bool]) bool {
	return slices.ContainsFunc(mentions(nil, []byte(x.Target), nil, nil), func(m mention) bool {
		_, known := things.get(m.key)
		return known
	})
}
