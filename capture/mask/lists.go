package mask

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/run"
)

// maskedList is what masking makes of a header list. It never changes, since a secret keeps its label.
type maskedList struct {
	given run.Headers
	// masked is nil if the list holds nothing to mask.
	masked    run.Headers
	secrets   []hidden
	isRequest bool
	who       caller
}

// listSlot remembers a list that came twice with no other between. Many lists come only once.
type listSlot struct {
	lastHash atomic.Uint64
	list     atomic.Pointer[maskedList]
}

const (
	listSlots       = 256
	longestListKept = 8 << 10
)

// maskHeaders masks a request's headers if who is not nil, and else any other list.
func (m *Masker) maskHeaders(h run.Headers, secrets []hidden, who *caller) (run.Headers, []hidden) {
	if len(h) == 0 {
		return h, secrets
	}
	list := m.recall(h, who != nil)
	if list == nil {
		return m.maskList(h, secrets, who)
	}
	if who.join(&list.who); list.masked != nil {
		h = list.masked
	}
	return h, append(secrets, list.secrets...)
}

func (m *Masker) maskList(h run.Headers, secrets []hidden, who *caller) (run.Headers, []hidden) {
	var room [8]place
	s := splice{text: h}
	secrets = m.maskPlaces(&s, headerPlaces(room[:0], h, m.options.Schemes), secrets, who)
	return s.result(), secrets
}

// recall returns nil for a list that is not worth remembering.
func (m *Masker) recall(h run.Headers, isRequest bool) *maskedList {
	if m.seen == nil || len(h) > longestListKept {
		return nil
	}
	hash := xxh3.Hash(h)
	slot := &m.seen.lists[hash%listSlots]
	if list := slot.list.Load(); list != nil && list.isRequest == isRequest && bytes.Equal(list.given, h) {
		return list
	}
	if slot.lastHash.Swap(hash) != hash {
		return nil
	}
	list := &maskedList{given: bytes.Clone(h), isRequest: isRequest}
	var who *caller
	if isRequest {
		who = &list.who
	}
	if list.masked, list.secrets = m.maskList(list.given, nil, who); bytes.Equal(list.masked, h) {
		list.masked = nil
	}
	list.masked = slices.Clip(list.masked)
	for i, s := range list.secrets {
		list.secrets[i].anchor = anchorOf(s.value)
	}
	if !m.missed {
		slot.list.Store(list)
	}
	return list
}
