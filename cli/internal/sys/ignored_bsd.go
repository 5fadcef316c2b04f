//go:build !linux

package sys

import (
	"runtime"
	"syscall"
	"unsafe"
)

// Ignored is signal.Ignored for the job-control signals, of which Go keeps no
// record. It is false on OpenBSD, which allows no system call by number.
func Ignored(sig syscall.Signal) bool {
	var sigaction uintptr
	switch runtime.GOOS {
	case "darwin":
		sigaction = 46
	case "freebsd":
		sigaction = 416
	case "netbsd":
		sigaction = 340 // __sigaction_sigtramp
	default:
		return false
	}
	const ignoreHandler = 1
	var action [8]uintptr // a struct sigaction, which begins with the handler
	_, _, _ = syscall.RawSyscall6(sigaction, uintptr(sig), 0, uintptr(unsafe.Pointer(&action)), 0, 0, 0)
	return action[0] == ignoreHandler
}
