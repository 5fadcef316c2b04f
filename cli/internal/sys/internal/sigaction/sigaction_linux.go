// Package sigaction reads and sets the actions of signals behind the back of
// package os/signal, which cannot restore a default action.
//
// It imports little, so that it is initialised before the larger libraries.
package sigaction

import (
	"syscall"
	"unsafe"
)

// An Action is the kernel's struct sigaction, which begins with the handler. The
// zero value is the default action.
type Action [8]uintptr

// IgnoreHandler is SIG_IGN.
const IgnoreHandler = 1

// Swap returns the action of sig, and replaces it unless next is nil.
func Swap(sig syscall.Signal, next *Action) (old Action) {
	const maskSize = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)), maskSize, 0, 0)
	return old
}
