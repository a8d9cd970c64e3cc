package proxy

import (
	"fmt"
	"os"
	"time"

	"github.com/rejudge/rejudge/capture/codecoverage"
	"github.com/rejudge/rejudge/capture/record"
)

// lastChange is zero if there is no such file.
func lastChange(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// attachCodeCoverage stores the report, unless it is still the one that was there when the capture began.
func (c Capture) attachCodeCoverage(recorder *record.Recorder, changedBefore time.Time) error {
	if c.CodeCoverage == "" {
		return nil
	}
	if !changedBefore.IsZero() && lastChange(c.CodeCoverage).Equal(changedBefore) {
		return fmt.Errorf("the run has no code coverage: %s has not changed since before the capture; "+
			"have the command write it", c.CodeCoverage)
	}
	sample, err := codecoverage.Read(c.CodeCoverage)
	if err != nil {
		return fmt.Errorf("the run has no code coverage: %w", err)
	}
	return recorder.Attach(codecoverage.Attachment, codecoverage.Encode(sample))
}
