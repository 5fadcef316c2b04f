//go:build !(amd64 || arm64) || portable

package proc

import "syscall"

// setParentDeathSignal covers the moment before the deathSignal is armed.
func setParentDeathSignal(sys *syscall.SysProcAttr) { sys.Pdeathsig = syscall.SIGTERM }
