package analyse

import (
	"errors"
	"time"
)

// lastChange always fails, so that a run is verified each time: a Windows program can set back all of a
// file's times.
func lastChange(string) (stamp string, at time.Time, err error) {
	return "", time.Time{}, errors.ErrUnsupported
}
