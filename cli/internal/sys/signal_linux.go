//go:build !portable

package sys

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/sys/internal/sigaction"
)

func stopDyingOfQuit() { sigaction.Swap(syscall.SIGQUIT, &sigaction.RuntimeQuit) }

// DieOf ends the process by sig, with no core dump. It returns if that fails.
// Go's own answer to SIGQUIT is a stack trace, and to SIGPIPE nothing.
func DieOf(sig syscall.Signal) {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	sigaction.Swap(sig, new(sigaction.Action))
	_ = syscall.Kill(os.Getpid(), sig)
	time.Sleep(time.Second) // another thread may be the one to take it
}

// stopUnlessContinued leaves a SIGTSTP pending on its own thread while it looks for
// an earlier SIGCONT. A later one makes the kernel discard that, so none is missed.
func stopUnlessContinued() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	pid, thread, onTerminal := os.Getpid(), unix.Gettid(), hasTerminal()
	var tstp, mask unix.Sigset_t
	tstp.Val[0] = 1 << (syscall.SIGTSTP - 1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &tstp, &mask)
	_ = unix.Tgkill(pid, thread, syscall.SIGTSTP)

	next := make(chan os.Signal, 1)
	signal.Notify(next, syscall.SIGCONT, syscall.SIGTSTP)
	defer signal.Stop(next)
	stands := stopStands()
	action := sigaction.Action{sigaction.IgnoreHandler} // which discards it too
	if stands && onTerminal {
		action = sigaction.Action{}
	} else if stands && isPending(syscall.SIGTSTP) {
		// No key sent it, and whoever did can undo it. SIGTSTP would do nothing
		// if our group has no shell.
		_ = unix.Tgkill(pid, thread, syscall.SIGSTOP)
	}
	caught := sigaction.Swap(syscall.SIGTSTP, &action)
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &mask, nil)
	sigaction.Swap(syscall.SIGTSTP, &caught)
	if stands {
		awaitContinue(next)
	}
}

// awaitContinue waits until the SIGCONT that ended a stop has been relayed. The
// thread that takes it may be slow, and it would then cancel the next Ctrl-Z.
// A SIGTSTP may come in its place, and nothing comes if the kernel did not stop us.
func awaitContinue(signals <-chan os.Signal) {
	select {
	case <-signals:
	case <-time.After(time.Second):
	}
}

func isPending(sig syscall.Signal) bool {
	var pending uint64
	_, _, _ = syscall.RawSyscall(syscall.SYS_RT_SIGPENDING, uintptr(unsafe.Pointer(&pending)), unsafe.Sizeof(pending), 0)
	return pending&(1<<(sig-1)) != 0
}
