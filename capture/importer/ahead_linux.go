package importer

import (
	"os"

	"golang.org/x/sys/unix"
)

// willRead has the disk fetch the start of a file, and does not wait for it.
func willRead(file *os.File) {
	_ = unix.Fadvise(int(file.Fd()), 0, 64<<10, unix.FADV_WILLNEED)
}
