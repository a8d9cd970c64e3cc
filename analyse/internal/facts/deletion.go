package facts

import (
	"bytes"
	"slices"
)

// hasDeletionTimestamp finds the mark of Kubernetes, which is below the top level. A search that begins
// with a quote is slow in JSON, so one for the rarer capital goes first.
func hasDeletionTimestamp(body []byte) bool {
	return bytes.Contains(body, []byte(`Timestamp":`)) &&
		(bytes.Contains(body, []byte(`"deletionTimestamp":"`)) || bytes.Contains(body, []byte(`"deletionTimestamp": "`)))
}

// marksDeletion reports whether a member says that the resource is deleted, or on its way there.
func marksDeletion(m member) bool {
	switch {
	case m.tombstone:
		// Go writes a time that is not set as the year 1, or as an object that is not valid.
		return m.hash != 0 && !bytes.HasPrefix(m.value, []byte(`"0001-`)) && !bytes.HasPrefix(m.value, []byte(`"1970-01-01`)) &&
			(m.kind != 'o' || !bytes.Contains(m.value, []byte("false")))
	case m.state:
		return m.kind == 's' && holdsWord(m.value, "delet", "remov", "archiv", "cancel", "terminat", "expired", "revoked", "trash", "discard", "inactive", "deactivat", "disabled")
	}
	return false
}

// envelopesDeletion looks for the mark in a reply such as {"data": {...}}.
func (r *memberReader) envelopesDeletion(m member) bool {
	if m.kind != 'o' || m.name != "data" && m.name != "result" && m.name != "item" {
		return false
	}
	within, _ := r.enveloped.read("application/json", m.value)
	return slices.ContainsFunc(within, marksDeletion)
}
