package proc

import (
	"os"
	"syscall"
	"time"
)

// A child is in the terminal's foreground group for part of the time between
// fork and exec, so a key can end it or stop it there.

// forkGuardDelay is how long a fork may take before we look for a stopped child.
const forkGuardDelay = 20 * time.Millisecond

// guardForks continues children that stop before exec, until done is called.
// The fork would wait for them for ever.
//
// On Linux a fork keeps its processor while it waits. There the guard works only
// if GOMAXPROCS is at least 2 and no garbage collection is waiting to stop the world.
func guardForks() (done func()) {
	over := make(chan struct{})
	timer := time.AfterFunc(forkGuardDelay, func() {
		for {
			continueBeforeExec()
			select {
			case <-over:
				return
			case <-time.After(forkGuardDelay):
			}
		}
	})
	return func() {
		timer.Stop()
		close(over)
	}
}

func continueBeforeExec() {
	processes, _ := listProcesses()
	self := os.Getpid()
	for _, p := range processes {
		if p.parent != self || !p.stopped {
			continue
		}
		// A parent may set a child's group only until the exec. This sets the same one.
		if syscall.Setpgid(p.pid, p.group) == nil {
			_ = syscall.Kill(p.pid, syscall.SIGCONT)
		}
	}
}
