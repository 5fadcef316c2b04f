//go:build !linux

package sys

import "golang.org/x/sys/unix"

// The ioctls that differ between systems.
const (
	BytesWaiting = 0x4004667f // FIONREAD
	GetModes     = unix.TIOCGETA
	SetModes     = unix.TIOCSETA
	// SetModesAndFlush also discards the input that has not been read.
	SetModesAndFlush = unix.TIOCSETAF
)

// CanDetectReaders says whether [HasReader] works.
const CanDetectReaders = false

// HasReader reports whether a process is known to be blocked in a read of the terminal.
func HasReader(int) bool { return false }
