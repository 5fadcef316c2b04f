//go:build !linux

package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	getModes         = unix.TIOCGETA
	setModes         = unix.TIOCSETA
	setModesAndFlush = unix.TIOCSETAF
)

func dieWithParent(*syscall.SysProcAttr) {}

// groupAlive reports whether the group has a member that we can signal.
func groupAlive(group int) bool { return syscall.Kill(-group, 0) == nil }

// hasResumed reports whether the process is known not to be stopped.
func hasResumed(int) bool { return false }

// stoppedChild finds nothing: that takes waitid, which Go has only on Linux.
func stoppedChild() int { return 0 }

// growPipe fails: only Linux can.
func growPipe(int, int) bool { return false }

// A lookout finds nothing here: that takes Linux's /proc.
type lookout struct{}

func (*lookout) expect() {}
func (*lookout) rest()   {}
