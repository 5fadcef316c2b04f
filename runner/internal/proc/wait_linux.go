//go:build !portable

package proc

import (
	"errors"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// briefWait is how long a process may hold a thread. It is also the longest that
// a stop can go unnoticed, since a pidfd does not report one.
const briefWait = 50 * time.Millisecond

// havePidfd is set once pidfd_open has worked. An old kernel or seccomp denies it.
var havePidfd atomic.Bool

// couldWaitBriefly reports whether waitBriefly can see a run of this length out.
func couldWaitBriefly(length time.Duration) bool { return length < briefWait && havePidfd.Load() }

// waitBriefly waits on this thread, until the process ends or stops or briefWait
// is over. Going through SIGCHLD would wake two more threads for each run.
func (p *Process) waitBriefly() {
	fd, err := unix.PidfdOpen(p.pid, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	havePidfd.Store(true)
	// The kernel counts timeout down. SIGCHLD usually interrupts this very thread.
	timeout := unix.NsecToTimespec(int64(briefWait))
	for {
		_, err := unix.Ppoll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, &timeout, nil)
		if p.poll() || !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// changedChild returns a child that has stopped or ended, or 0 if none has. It
// leaves the child's status to be waited for.
func changedChild() (pid int, known bool) {
	var info struct { // a siginfo_t
		_   [3]int32
		_   [0]uintptr
		pid int32
		_   [128]byte
	}
	const options = unix.WEXITED | unix.WSTOPPED | unix.WNOHANG | unix.WNOWAIT
	err := unix.Waitid(unix.P_ALL, 0, (*unix.Siginfo)(unsafe.Pointer(&info)), options, nil)
	return int(info.pid), err == nil
}
