//go:build !linux

package proc

import "syscall"

// A deathSignal does nothing here: it needs Linux's F_SETSIG.
type deathSignal struct{}

func newDeathSignal(syscall.Signal) *deathSignal { return nil }

func (*deathSignal) setGroup(int) {}
func (*deathSignal) release()     {}

func setParentDeathSignal(*syscall.SysProcAttr) {}
