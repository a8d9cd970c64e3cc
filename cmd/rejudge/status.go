package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rejudge/rejudge/report/escape"
)

// status writes progress and notes to standard error. On a terminal, progress is one line that is
// redrawn and then wiped; in a log it is a line now and then.
type status struct {
	mu       sync.Mutex
	w        io.Writer
	terminal bool
	next     time.Time
	drawn    bool
}

var theStatus status

func statusOf(c *cobra.Command) *status {
	s := &theStatus
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w == nil {
		s.w = c.ErrOrStderr()
		s.terminal = isTerminal(s.w)
		s.next = time.Now().Add(2 * s.pause())
	}
	return s
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (s *status) pause() time.Duration {
	if s.terminal {
		return 200 * time.Millisecond
	}
	return 5 * time.Second
}

func (s *status) progress(stage string, done, total int64) {
	s.show(func() string {
		line := fmt.Sprintf("%s: %d", escape.Terminal(escape.Cut(stage, 50)), done)
		if total > 0 {
			line += fmt.Sprintf(" of %d", total)
		}
		return line
	})
}

// show draws a line of progress, if one is due.
func (s *status) show(compose func() string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.next) {
		return
	}
	s.next = time.Now().Add(s.pause())
	line := compose()
	if s.drawn = s.terminal; s.terminal {
		_, _ = fmt.Fprint(s.w, "\r\x1b[K", line)
	} else {
		_, _ = fmt.Fprintln(s.w, line)
	}
}

func (s *status) note(sentence string) {
	s.wipe()
	_, _ = fmt.Fprintln(s.w, escape.Terminal(sentence))
}

// wipe takes the line of progress away, before anything else is written to the terminal.
func (s *status) wipe() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drawn {
		_, _ = fmt.Fprint(s.w, "\r\x1b[K")
	}
	s.drawn = false
}
