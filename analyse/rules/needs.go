package rules

import (
	"fmt"

	"github.com/rejudge/rejudge/capture/run"
)

// Situation is what a run can show as a whole.
type Situation struct {
	Source      run.Source
	HasDocument bool
	// HasNames means that some exchange has an operation, and HasIntent that one has the tool's intent.
	HasNames, HasIntent bool
	// UseIntent and UseWire are those of the Selection.
	UseIntent, UseWire bool
}

// lack says why a run does not meet a need, or nothing if it does.
func (s Situation) lack(need string) (why string, known bool) {
	switch need {
	case "document":
		return unless(s.HasDocument, "there is no document; give one with --spec"), true
	case "operations":
		return unless(s.HasDocument || s.HasNames, "neither a document nor the recording names the operations; give a document with --spec"), true
	case "clock":
		if s.Source.Excerpt {
			return "the run is an excerpt, so what came between two of its requests is not known", true
		}
		// A coarse clock is no obstacle: the view of steps widens each by it, and those that then overlap are not judged.
		return unless(s.Source.ClockStep > 0, "the recording has no times, so the order of its requests is not known"), true
	case "credentials":
		return unless(s.Source.Credentials != run.CredentialsRemoved, "the source may have removed credentials, so their absence shows nothing"), true
	case "callers":
		if s.Source.ManyFiles {
			return "the run is made of many recordings, and what a caller could do in one says nothing of another", true
		}
		if s.Source.Credentials == run.CredentialsAlike {
			return "the source hid every credential behind the same text, so callers cannot be told apart", true
		}
		return s.lack("credentials")
	case "validity":
		switch {
		case s.UseIntent && s.HasIntent, s.UseWire && s.HasDocument:
			return "", true
		case s.UseWire:
			return s.lack("document")
		}
		return "the recording does not say which requests were meant to be refused; the default checks judge that from the document", true
	}
	return "", false
}

func unless(met bool, why string) string {
	if met {
		return ""
	}
	return why
}

func checkNeeds(needs []string) error {
	for _, need := range needs {
		if _, known := (Situation{}).lack(need); !known {
			return fmt.Errorf("a rule cannot need %q; it can need document, operations, clock, credentials, callers or validity", need)
		}
	}
	return nil
}

// Obstacle says why the rule cannot run, or nothing if it can.
func (r *Rule) Obstacle(s Situation) string {
	for _, need := range r.Needs {
		if why, _ := s.lack(need); why != "" {
			return why
		}
	}
	return r.Undecidable
}
