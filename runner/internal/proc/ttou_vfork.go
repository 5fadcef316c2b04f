//go:build linux && (amd64 || arm64) && !portable

package proc

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// ttouAction is what we do with SIGTTOU. Package os/signal could ignore it, but
// not bring back its default action.
type ttouAction struct {
	ignored bool
	saved   sigaction
}

func (a *ttouAction) ignore(on bool) {
	if on == a.ignored {
		return
	}
	a.ignored = on
	next := a.saved
	if on {
		next = sigaction{handler: ignoreHandler}
	}
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGTTOU),
		uintptr(unsafe.Pointer(&next)), uintptr(unsafe.Pointer(&a.saved)), sigsetSize, 0, 0)
}

// childInheritsTTOU is false because our vfork gives the child the default action.
const childInheritsTTOU = false
