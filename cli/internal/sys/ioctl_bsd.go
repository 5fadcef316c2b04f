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
