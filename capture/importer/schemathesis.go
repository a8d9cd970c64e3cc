package importer

import "github.com/rejudge/rejudge/capture/run"

// describeSchemathesis notes what holds for all three of its reports.
func (s *session) describeSchemathesis() {
	s.summary.Source.RedirectsHidden, s.summary.Source.Incomplete = true, true
	s.gap("Schemathesis leaves out replies that broke off or could not be decoded, and all but the last hop of a redirect.")
}

// stampedAtEnd corrects a time that Schemathesis took when the reply had come.
func stampedAtEnd(x *run.Exchange) {
	if x.Timed && !x.SentAt.IsZero() {
		x.SentAt = x.SentAt.Add(-x.Elapsed)
	}
}

// schemathesisLabels keeps how a case was made. A negative case need not be invalid on the wire, so
// the mode is no intent.
func (b *batch) schemathesisLabels(mode, phase []byte) string {
	lower := b.build(func(out []byte) []byte {
		for _, c := range phase {
			if c-'A' < 26 {
				c += 'a' - 'A'
			}
			out = append(out, c)
		}
		return out
	})
	return b.labels([]byte("mode"), mode, []byte("phase"), lower)
}
