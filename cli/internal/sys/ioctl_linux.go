package sys

import "golang.org/x/sys/unix"

// The ioctls that differ between systems.
const (
	BytesWaiting = unix.TIOCINQ // FIONREAD
	GetModes     = unix.TCGETS
	SetModes     = unix.TCSETS
	// SetModesAndFlush also discards the input that has not been read.
	SetModesAndFlush = unix.TCSETSF
)
