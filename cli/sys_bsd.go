//go:build !linux

package cli

import (
	"fmt"
	"syscall"
)

// bytesWaiting is the ioctl FIONREAD.
const bytesWaiting = 0x4004667f

// dieOf ends the process by sig, with no core dump. It returns if that fails.
// Go's own answer to SIGQUIT is a stack trace, and to SIGPIPE nothing; exec is
// the one way here to get the default actions back.
func dieOf(sig syscall.Signal) {
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", fmt.Sprintf("ulimit -c 0; kill -%d $$", sig)}, nil)
}
