//go:build !linux || !(amd64 || arm64) || portable

package proc

import (
	"os"
	"os/signal"
	"syscall"
)

// ttouAction is what we do with SIGTTOU. Once package os/signal has ignored it,
// the default action is out of reach, so we catch it and stop ourselves.
type ttouAction struct {
	ignored bool
	caught  chan os.Signal
}

func (a *ttouAction) ignore(on bool) {
	if on == a.ignored {
		return
	}
	a.ignored = on
	if on {
		signal.Ignore(syscall.SIGTTOU)
		return
	}
	if a.caught == nil {
		a.caught = make(chan os.Signal, 1)
		go stopInBackground(a.caught)
	}
	signal.Notify(a.caught, syscall.SIGTTOU)
}

func stopInBackground(signals <-chan os.Signal) {
	for range signals {
		tty.mu.Lock()
		if !tty.ttou.ignored && !tty.isOurs() {
			stopUntilContinued()
		}
		tty.mu.Unlock()
	}
}

// stopUntilContinued waits for SIGCONT because Kill may return before we have
// stopped. The caller would then find us still in the background, and send a
// second SIGSTOP, which would take effect after the shell's fg.
func stopUntilContinued() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}

// childInheritsTTOU is true because a signal that we ignore stays so after exec.
const childInheritsTTOU = true
