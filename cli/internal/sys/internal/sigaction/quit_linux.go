//go:build !portable

package sigaction

import "syscall"

// RuntimeQuit is Go's action for SIGQUIT, which prints a stack trace unless the
// signal is being relayed. It is replaced by the default as early as possible.
var RuntimeQuit = Swap(syscall.SIGQUIT, new(Action))
