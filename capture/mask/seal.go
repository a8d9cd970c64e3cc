package mask

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/capture/run"
)

// conclude settles what is looked for in the whole run, once all of it has been seen.
func (m *Masker) conclude() {
	for _, c := range m.undecided {
		m.spread(c)
	}
	clear(m.undecided)
	m.known.catchUp()
}

// Stale lists the stored exchanges that hold a secret which was learnt after they were masked. It
// reads only those that were not searched for every secret, which in most runs is the first few.
func (m *Masker) Stale(written *run.Run) ([]int64, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.conclude()
	var stale []int64
	if m.unsearched == 0 {
		return nil, nil
	}
	for parts, err := range written.Parts() {
		if err != nil {
			return nil, err
		}
		if parts[0].FirstSeq > m.unsearched {
			break
		}
		found := make([][]int64, len(parts))
		var readers errgroup.Group
		readers.SetLimit(runtime.GOMAXPROCS(0))
		for i, part := range parts {
			readers.Go(func() (err error) {
				found[i], err = m.staleIn(part)
				return err
			})
		}
		if err := readers.Wait(); err != nil {
			return nil, err
		}
		stale = append(stale, slices.Concat(found...)...)
	}
	return stale, nil
}

func (m *Masker) staleIn(part run.Part) (stale []int64, err error) {
	if part.FirstSeq > m.unsearched {
		return nil, nil
	}
	var fields []field
	hasEcho := func(f field) bool { return len(search{&m.known}.in(&f)) > 0 }
	for x, err := range part.All() {
		if err != nil || x.Seq > m.unsearched {
			return stale, err
		}
		fields = appendFields(fields[:0], x)
		if slices.ContainsFunc(fields, hasEcho) {
			stale = append(stale, x.Seq)
		}
	}
	return stale, nil
}

// Revise masks the echoes in an exchange that Stale has listed.
func (m *Masker) Revise(x *run.Exchange) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, f := range appendFields(nil, x) {
		m.replace(&f, search{&m.known}.in(&f))
	}
}

// ReviseText masks the echoes in a text that belongs to no exchange.
func (m *Masker) ReviseText(text []byte) []byte {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	f := field{syntax: noteSyntax, text: text, bytes: &text}
	m.replace(&f, search{&m.known}.in(&f))
	return text
}

// Study learns the secrets of a stored run that was not sealed, so that Exchange and Share find
// them wherever they stand. Call it on a new Masker. The labels that it gives come after the run's own.
func (m *Masker) Study(stored *run.Run) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for x, err := range stored.All() {
		if err != nil {
			return err
		}
		m.fields = appendFields(m.fields[:0], x)
		for _, f := range m.fields {
			for _, at := range masksIn(f.text) {
				m.label(at.of(f.text))
			}
		}
	}
	if err := m.recall(stored); err != nil {
		return err
	}
	tokens := handover{Masker: m, seen: map[label]bool{}}
	for x, err := range stored.All() {
		if err != nil {
			return err
		}
		m.learnFrom(x, false)
		if stored.Manifest.Format == 1 {
			tokens.follow(x)
		}
	}
	m.conclude()
	return nil
}
