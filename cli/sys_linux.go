package cli

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// bytesWaiting is the ioctl FIONREAD.
const bytesWaiting = unix.TIOCINQ

// dieOf ends the process by sig, with no core dump. It returns if that fails.
// Package os/signal cannot do it: Go's own answer to SIGQUIT is a stack trace,
// and to SIGPIPE nothing.
func dieOf(sig syscall.Signal) {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	var defaultAction [8]uint64 // a struct sigaction, all zero
	const maskSize = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&defaultAction)), 0, maskSize, 0, 0)
	_ = syscall.Kill(os.Getpid(), sig)
	time.Sleep(time.Second) // another thread may be the one to take it
}
