//go:build !portable

package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// maxFullPipes is how many of our pipes may have the default size, 16
// pages. Pipes count against a quota of 16,384 pages, and once that is spent all
// of the user's new pipes are small.
const maxFullPipes = 64

// limitPipe shrinks a new pipe if we have many.
func limitPipe(fd int) {
	if openStreams.Load() >= maxFullPipes {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, 2*os.Getpagesize())
	}
}

// pipeCapacity returns 0 if fd is not a pipe.
func pipeCapacity(fd int) int {
	size, _ := unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0)
	return max(size, 0)
}
