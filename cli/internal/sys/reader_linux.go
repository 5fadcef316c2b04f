//go:build !portable

package sys

import (
	"errors"

	"golang.org/x/sys/unix"
)

// CanDetectReaders says whether [HasReader] works.
const CanDetectReaders = true

// HasReader reports whether a process is blocked in a read of the terminal. fd
// must be non-blocking, and not our controlling terminal.
//
// Linux lets one process read a terminal at a time, and turns a non-blocking
// reader away even if it asks for no bytes.
func HasReader(fd int) bool {
	_, err := unix.Read(fd, nil)
	return errors.Is(err, unix.EAGAIN)
}
