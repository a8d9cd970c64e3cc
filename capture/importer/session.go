package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/codecoverage"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Summary says what an import stored and what it could not.
type Summary struct {
	Dir    string
	Stored int64
	// Skips has a row for each reason. Source.Skipped is their sum.
	Skips  []Skip
	Source run.Source
}

// Skip counts the entries that were left out for one reason, and names the first of them.
type Skip struct {
	Reason string
	Count  int64
	Places []string
}

// maxPlaces is how many skipped entries are named for each reason.
const maxPlaces = 10

// Write prints the summary for a person. It quotes nothing from the recording.
func (s Summary) Write(w io.Writer) {
	_, _ = fmt.Fprintf(w, "Stored %s in %s (%s); skipped %d.\n", count(s.Stored, "exchange", "exchanges"), s.Dir, s.Source.Format, s.Source.Skipped)
	for _, skip := range s.Skips {
		_, _ = fmt.Fprintf(w, "  %s\n", skip)
	}
	if len(s.Source.Gaps) > 0 {
		_, _ = fmt.Fprintf(w, "What this recording cannot show:\n  %s\n", strings.Join(s.Source.Gaps, "\n  "))
	}
}

func (s Skip) String() string {
	places := strings.Join(s.Places, ", ")
	if rest := s.Count - int64(len(s.Places)); rest > 0 {
		places += fmt.Sprintf(" and %d more", rest)
	}
	return fmt.Sprintf("Skipped %d, %s: %s", s.Count, s.Reason, places)
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// session is one import. Only the goroutine that called Import uses it.
type session struct {
	// codeSamples are those of code coverage that the source holds.
	codeSamples []codecoverage.Sample

	ctx     context.Context
	options Options
	writer  *run.Writer
	masker  *mask.Masker
	summary Summary

	// merges is true if there are several parts, so that what lies beside one does not describe the run.
	merges bool
	file   string
	format *format
	// files lists the folder that is being read, if it is read file by file. Their names are given from root on.
	files *fileList
	root  string
	// archive is the zip file that is being read, and loaded counts the bytes of the bodies read from files.
	archive             fs.FS
	archiveSize, loaded int64
	// coarsestClock is set for a source whose times are less exact than they look.
	coarsestClock time.Duration
	// hashed names the recording that each of the writer's SourceHashes belongs to.
	hashed []string

	requests, replies lacking
	unexplained       int64
}

// lacking counts the messages that were not recorded exactly.
type lacking struct{ headers, missing, cut, lossy int64 }

func (l *lacking) add(m *run.Message) {
	if len(m.Body) > run.MaxBody {
		m.Body, m.BodyState, m.FullLength = m.Body[:run.MaxBody], run.Cut, max(m.FullLength, int64(len(m.Body)))
	}
	if m.HeadersState == run.NotRecorded {
		l.headers++
	}
	switch m.BodyState {
	case run.NotRecorded:
		l.missing++
	case run.Cut:
		l.cut++
	case run.Lossy:
		l.lossy++
	case run.Whole, run.Decoded:
	}
}

// store masks an exchange and adds it to the run.
func (s *session) store(x *run.Exchange) error {
	s.masker.Exchange(x)
	s.tally(x)
	err := s.writer.Add(x)
	if errors.Is(err, run.ErrYear) {
		return fmt.Errorf("%s: %w", s.file, err)
	}
	return err
}

// tally notes an exchange that is about to be stored, and cuts a body that is too long.
func (s *session) tally(x *run.Exchange) {
	s.requests.add(&x.Request)
	if x.Outcome == run.Answered {
		s.replies.add(&x.Reply)
	} else {
		new(lacking).add(&x.Reply)
		if x.Outcome == run.Failed && x.Ending == "" && x.TimedOut == "" {
			s.unexplained++
		}
	}
	if step := &s.summary.Source.ClockStep; !x.SentAt.IsZero() && *step != time.Microsecond {
		for *step = cmp.Or(*step, time.Second); *step > time.Microsecond && x.SentAt.Nanosecond()%int(*step) != 0; {
			*step /= 1000
		}
	}
	s.summary.Stored++
}

// skip counts an unusable entry. Working out its place can be slow, and is seldom needed.
func (s *session) skip(reason string, place func() string) {
	at := slices.IndexFunc(s.summary.Skips, func(k Skip) bool { return k.Reason == reason })
	if at < 0 {
		at, s.summary.Skips = len(s.summary.Skips), append(s.summary.Skips, Skip{Reason: reason})
	}
	s.summary.Source.Skipped++
	k := &s.summary.Skips[at]
	if k.Count++; len(k.Places) < maxPlaces {
		where := place()
		if len(s.summary.Source.Files) > 1 || s.merges {
			where += " of " + s.file
		}
		k.Places = append(k.Places, where)
	}
}

// gap notes something that the source cannot show.
func (s *session) gap(sentences ...string) {
	for _, sentence := range sentences {
		if gaps := &s.summary.Source.Gaps; !slices.Contains(*gaps, sentence) {
			*gaps = append(*gaps, sentence)
		}
	}
}

func (s *session) damage(place, cause string) error {
	return &Damage{File: s.file, Place: place, Cause: cause, Sound: s.summary.Stored}
}

func (s *session) progress(fraction float64) {
	if s.options.Progress != nil {
		s.options.Progress(Progress{Exchanges: s.summary.Stored, Fraction: fraction})
	}
}

// conclude adds the gaps that only the whole recording shows.
func (s *session) conclude() {
	source := &s.summary.Source
	for _, side := range []struct {
		one, many string
		lacking
	}{{"request", "requests", s.requests}, {"reply", "replies", s.replies}} {
		for _, row := range []struct {
			n    int64
			what string
		}{
			{side.headers, "No headers are recorded for %s."}, {side.missing, "No body is recorded for %s."},
			{side.cut, "Only part of the body is recorded for %s."}, {side.lossy, "The exact bytes of the body are lost for %s."},
		} {
			if row.n > 0 {
				s.gap(fmt.Sprintf(row.what, count(row.n, side.one, side.many)))
			}
		}
	}
	if s.unexplained > 0 {
		s.gap(fmt.Sprintf("It does not say why %s got no reply.", count(s.unexplained, "request", "requests")))
	}
	if source.ClockStep > 0 {
		source.ClockStep = max(source.ClockStep, s.coarsestClock)
	}
	if source.ClockStep >= time.Second {
		s.gap("Its times are in whole seconds, so the order of requests within a second is not known.")
	}
	if source.ClockStep == 0 && s.summary.Stored > 0 {
		s.gap("It has no times, so nothing shows which requests overlapped.")
	}
	if source.Credentials == "" {
		source.Credentials = s.masker.Credentials()
	}
	source.SecretsKept = s.options.Mask.Keep && source.Credentials != run.CredentialsKept
	if source.Credentials == run.CredentialsAlike {
		s.gap("Every credential was replaced by the same text, so callers cannot be told apart.")
	}
}
