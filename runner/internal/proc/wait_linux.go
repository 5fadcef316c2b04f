//go:build !portable

package proc

import (
	"errors"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// briefWait is how long a process may hold a thread. It is also the longest
	// that a stop can go unnoticed, since a pidfd does not report one.
	briefWait = 100 * time.Millisecond
	// maxBriefWaiters is how many processes may hold a thread at once.
	maxBriefWaiters = 2
)

var briefWaiters atomic.Int32

// waitBriefly waits on this thread, until the process ends or stops or briefWait
// is over. Going through the reaper would wake two more threads for each run.
func (p *Process) waitBriefly() {
	defer briefWaiters.Add(-1)
	if briefWaiters.Add(1) > maxBriefWaiters {
		return
	}
	fd, err := unix.PidfdOpen(p.pid, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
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
