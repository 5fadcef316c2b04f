package proc

import (
	"errors"
	"syscall"
)

// IsShortage reports whether an error from this package means that the system
// is out of processes, files or memory, so that a later try may succeed.
func IsShortage(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	switch errno {
	case syscall.EAGAIN, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENOBUFS:
		return true
	case syscall.ENOSPC: // no pseudo-terminal is free
		return true
	}
	return false
}

// checkHeadroom fails if fd is among our last few descriptors. Those are kept
// for reading the process table, and for the rest of the program.
func checkHeadroom(fd int) error {
	limit := maxOpenFiles()
	if uint64(fd) >= limit-min(limit/8, 32) {
		return syscall.EMFILE
	}
	return nil
}
