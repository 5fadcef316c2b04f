package proc

import (
	"syscall"
	"time"
)

// Between fork and exec a child is unborn. It is in our group for part of that
// time, so a key that was meant for us can end it or stop it.

// isUnborn reports whether a child has not reached its program. A parent may set
// a child's group only until the exec.
func isUnborn(pid int) bool { return syscall.Setpgid(pid, pid) == nil }

// guardForks continues unborn children that have stopped, until done is called.
// ForkExec would wait for them for ever. It keeps its processor meanwhile, so
// this works only if GOMAXPROCS is at least 2, and no garbage collection is
// waiting to stop the world.
func guardForks() (done func()) {
	over := make(chan struct{})
	go func() {
		for {
			if pid := stoppedChild(); pid > 0 && isUnborn(pid) {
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
