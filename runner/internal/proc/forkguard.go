package proc

import (
	"syscall"
	"time"
)

// A child is in our group for part of the time between fork and exec, so a key
// that was meant for us can end it or stop it.

// beforeExec reports whether a child has not reached its program. A parent may set
// a child's group only until the exec.
func beforeExec(pid int) bool { return syscall.Setpgid(pid, pid) == nil }

// guardForks continues children that stop before exec, until done is called.
// ForkExec would wait for them for ever. It keeps its processor meanwhile, so
// this works only if GOMAXPROCS is at least 2, and no garbage collection is
// waiting to stop the world.
func guardForks() (done func()) {
	over := make(chan struct{})
	go func() {
		for {
			if pid := stoppedChild(); pid > 0 && beforeExec(pid) {
				_ = syscall.Kill(pid, syscall.SIGCONT)
			}
			select {
			case <-over:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	}()
	return func() { close(over) }
}
