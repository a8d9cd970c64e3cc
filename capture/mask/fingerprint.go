package mask

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/capture/run"
)

// A recording that is killed is never sealed, and what it had learnt dies with it. So it leaves a
// fingerprint of each token, by which a reader knows the token where an earlier exchange holds it.
type fingerprint [sha256.Size]byte

// fingerprintLine has a token's label, length and fingerprint.
const fingerprintLine = "%d %d %x\n"

// WriteFingerprints has the Masker write a line to w for each token that it learns. It leaves out
// passwords, which a fingerprint would help to guess.
func (m *Masker) WriteFingerprints(w io.Writer) {
	m.learnt = func(p place) {
		if !p.guessable {
			// A disk that fails here fails for the journal too, and that ends the recording.
			_, _ = fmt.Fprintf(w, fingerprintLine, p.label, len(p.value), sha256.Sum256(p.value))
		}
	}
}

// fingerprints are those of the tokens that have not been found yet.
type fingerprints struct {
	labels  map[fingerprint]label
	lengths []int
}

// readFingerprints passes over a line that was cut off.
func readFingerprints(text []byte) fingerprints {
	labels := map[fingerprint]label{}
	lengths := map[int]bool{}
	for lines := bufio.NewScanner(bytes.NewReader(text)); lines.Scan(); {
		var l label
		var length int
		var sum []byte
		_, err := fmt.Sscanf(lines.Text()+"\n", fingerprintLine, &l, &length, &sum)
		if err == nil && len(sum) == sha256.Size && length >= minInRun && length <= run.MaxBody {
			labels[fingerprint(sum)] = l
			lengths[length] = true
		}
	}
	return fingerprints{labels, slices.Sorted(maps.Keys(lengths))}
}

// recall learns the tokens that a run has fingerprints of, where they stand as whole words.
func (m *Masker) recall(stored *run.Run) error {
	text, err := stored.Fingerprints()
	if err != nil {
		return err
	}
	sought := readFingerprints(text)
	if len(sought.labels) == 0 {
		return nil
	}
	for x, err := range stored.All() {
		if err != nil {
			return err
		}
		m.fields = appendFields(m.fields[:0], x)
		for _, f := range m.fields {
			m.recallIn(f.text, sought)
			for _, e := range escapings {
				if decoded := e.decode(f.text); len(decoded) != len(f.text) {
					m.recallIn(decoded, sought)
				}
			}
		}
	}
	return nil
}

func (m *Masker) recallIn(text []byte, sought fingerprints) {
	for start := range text {
		if start > 0 && isAlphanumeric(text[start-1]) {
			continue
		}
		for _, length := range sought.lengths {
			at := span{start, start + length}
			if at.end > len(text) {
				break
			}
			if !isWholeWord(text, at) {
				continue
			}
			if l, found := sought.labels[sha256.Sum256(at.of(text))]; found {
				m.labels[keyOf(at.of(text))] = l
				m.known.add(at.of(text), l)
			}
		}
	}
}
