package study

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// identity is what two copies of one run have in common.
type identity struct {
	// hashes are those of the run's exchanges, and of the recordings that it was made from.
	hashes []string
	// timed is false for a log with no times, which a deterministic tool writes the same in every repetition.
	timed bool
}

func identityOf(r *run.Run) (id identity, err error) {
	m := r.Manifest
	if len(m.Segments) == 0 {
		return id, nil
	}
	var exchanges strings.Builder
	for _, segment := range m.Segments {
		exchanges.WriteString(segment.SHA256)
	}
	id.hashes = []string{exchanges.String()}
	if len(m.SourceHashes) > 0 {
		id.hashes = append(id.hashes, strings.Join(m.SourceHashes, ""))
	}
	id.timed = m.Source.ClockStep > 0
	if id.timed {
		return id, nil
	}
	// Some sources have no clock, and still say how long each exchange took.
	for x, err := range r.All("seq", "elapsed_nanos") {
		if err != nil {
			return id, err
		}
		return identity{id.hashes, x.Timed}, nil
	}
	return id, nil
}

// identityOfReport is never timed, since a report holds too little to show that it is a copy.
func identityOfReport(path string) (identity, error) {
	text, err := os.ReadFile(path)
	return identity{hashes: []string{fmt.Sprintf("%x", sha256.Sum256(text))}}, err
}

const maybeCopy = "A report, or a log with no times, is the same as another repetition's; " +
	"it is counted, but may be a copy"

// checkCopies refuses one run as several repetitions, which would make any difference look certain.
func (s *study) checkCopies() error {
	type key struct{ api, tool, hash string }
	first := map[key]*entry{}
	for _, e := range s.entries {
		for _, hash := range e.identity.hashes {
			k := key{e.API, e.Tool, hash}
			original := first[k]
			if original == nil {
				first[k] = e
				continue
			}
			if original.input.Path == e.input.Path {
				continue // One file may hold the reports of several runs.
			}
			if e.identity.timed {
				return fmt.Errorf("%s is a copy of %s, down to its times, so it is no repetition of its own; "+
					"leave out one of the two", e.Path, original.Path)
			}
			s.notes.add(maybeCopy, e.Path)
			break
		}
	}
	return nil
}
