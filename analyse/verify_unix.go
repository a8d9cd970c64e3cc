//go:build unix

package analyse

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// lastChange returns a stamp that any change to the file alters, and the time of the last change. Unlike the
// time of modification, that time cannot be set back.
func lastChange(path string) (stamp string, at time.Time, err error) {
	var stat unix.Stat_t
	err = unix.Stat(path, &stat)
	return fmt.Sprint(stat.Ino, stat.Size, stat.Ctim), time.Unix(stat.Ctim.Unix()), err
}
