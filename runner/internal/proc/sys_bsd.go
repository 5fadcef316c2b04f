//go:build !linux

package proc

import (
	"syscall"
)

func dieWithParent(*syscall.SysProcAttr) {}

// groupAlive reports whether the group has a member that we can signal.
func groupAlive(group int) bool { return syscall.Kill(-group, 0) == nil }

// stoppedChild finds nothing: that takes waitid, which Go has only on Linux.
func stoppedChild() int { return 0 }

// growPipe fails: only Linux can.
func growPipe(int, int) bool { return false }
