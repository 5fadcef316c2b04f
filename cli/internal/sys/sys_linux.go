package sys

import (
	"os"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// BytesWaiting is the ioctl FIONREAD.
const BytesWaiting = unix.TIOCINQ

// An action is the kernel's struct sigaction, which begins with the handler. The
// zero value is the default action, which package os/signal cannot restore.
type action [8]uintptr

// swapAction returns the action of sig, and replaces it unless next is nil.
func swapAction(sig syscall.Signal, next *action) (old action) {
	const maskSize = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)), maskSize, 0, 0)
	return old
}

// Ignored is signal.Ignored for the job-control signals, of which Go keeps no record.
func Ignored(sig syscall.Signal) bool {
	const sigIgn = 1
	return swapAction(sig, nil)[0] == sigIgn
}

// DieOf ends the process by sig, with no core dump. It returns if that fails.
// Go's own answer to SIGQUIT is a stack trace, and to SIGPIPE nothing.
func DieOf(sig syscall.Signal) {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	swapAction(sig, new(action))
	_ = syscall.Kill(os.Getpid(), sig)
	time.Sleep(time.Second) // another thread may be the one to take it
}

// StopSelf returns once we have been stopped and continued. On a terminal with no
// shell to continue us it returns at once, as Ctrl-Z does nothing there.
func StopSelf() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	tty, err := os.Open("/dev/tty")
	if err != nil { // no key did it, and whoever did can undo it
		_ = unix.Tgkill(os.Getpid(), unix.Gettid(), syscall.SIGSTOP)
		return
	}
	tty.Close()
	ours := swapAction(syscall.SIGTSTP, new(action))
	defer swapAction(syscall.SIGTSTP, &ours)
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), syscall.SIGTSTP)
}
