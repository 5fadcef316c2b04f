//go:build !linux

package sys

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// BytesWaiting is the ioctl FIONREAD.
const BytesWaiting = 0x4004667f

// Ignored is signal.Ignored for the job-control signals, of which Go keeps no record.
func Ignored(sig syscall.Signal) bool {
	const sigIgn = 1
	var action [8]uintptr // a struct sigaction, which begins with the handler
	_, _, _ = syscall.RawSyscall(syscall.SYS_SIGACTION, uintptr(sig), 0, uintptr(unsafe.Pointer(&action)))
	return action[0] == sigIgn
}

// DieOf ends the process by sig, with no core dump. It returns if that fails.
// Go's own answer to SIGQUIT is a stack trace, and to SIGPIPE nothing; exec is
// the one way here to get the default actions back.
func DieOf(sig syscall.Signal) {
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", fmt.Sprintf("ulimit -c 0; kill -%d $$", sig)}, nil)
}

// StopSelf does what SIGTSTP does to any program: it returns once we have been
// continued, or at once if there is no shell that could continue us.
func StopSelf() {
	if session, _ := unix.Getsid(0); session == syscall.Getpgrp() {
		return
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued // another thread may take the signal, after Kill has returned
	}
}
