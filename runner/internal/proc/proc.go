// Package proc runs one subprocess in a process group of its own: it starts
// it, lends it the terminal, stops its whole tree and reaps it.
package proc

import (
	"errors"
	"sync"
	"syscall"
	"time"
)

// Spec describes a process to start.
type Spec struct {
	Path  string
	Args  []string
	Env   []string
	Dir   string
	Umask *int
	// Nice, if not nil, is the process's niceness, or the nearest that we may grant.
	Nice *int
	// Limits replace our soft limits, as far as our hard limits allow.
	Limits   []Limit
	Files    [3]uintptr
	Terminal Terminal
	// Grace is the time between the first Stop and SIGKILL.
	Grace time.Duration
	// Denied, if set, is called when the process needs the terminal and has to
	// wait for it.
	Denied func()
	// Notice, if set, is told of processes that are still alive a second after
	// the grace period. Wait calls it, and then returns.
	Notice func(error)
}

// Exit is how a process ended.
type Exit struct {
	// Status is the exit code, or 128+N after death by signal N.
	Status int
	// Signal is the signal that the process died of, or 0.
	Signal syscall.Signal
	// Stopped reports that Stop reached the process before it ended, or that a
	// signal for our own group did before its program began.
	Stopped bool
	// Typed is SIGINT or SIGQUIT if the process held the terminal and ended as
	// that key would end it.
	Typed syscall.Signal
}

// Process is a started subprocess, the leader of its group.
type Process struct {
	pid            int
	terminal       Terminal
	grace          time.Duration
	denied         func()
	diedBeforeExec bool
	loan           loan               // guarded by tty.mu
	reaped         syscall.WaitStatus // set by the orphan reaper; guarded by children.mu

	mu       sync.Mutex // guards the rest
	stopping bool
	gone     bool // the pid may be somebody else's now
	killer   *time.Timer
}

// Start starts the process. The caller must call Wait.
//
// On Linux the process gets SIGTERM when the thread that started it ends. Go
// ends a thread only when a goroutine exits while locked to it, which nothing
// in this module does.
func Start(s *Spec) (*Process, error) {
	p := &Process{terminal: s.Terminal, grace: s.Grace, denied: s.Denied}
	sys := syscall.SysProcAttr{Setpgid: s.Terminal != Never, Setsid: s.Terminal == Never}
	dieWithParent(&sys)
	attr := syscall.ProcAttr{Dir: s.Dir, Env: s.Env, Files: s.Files[:], Sys: &sys}

	forkMu.Lock()
	defer forkMu.Unlock()
	if s.Umask != nil {
		defer syscall.Umask(syscall.Umask(*s.Umask))
	}
	err := p.startWithTerminal(func(ttyFD int) (err error) {
		if ttyFD != noTTY {
			sys.Foreground, sys.Ctty = true, ttyFD
			defer guardForks()() // Ctrl-Z may reach only the child
		}
		p.pid, err = forkExec(s, &attr)
		return err
	})
	if err != nil {
		return nil, err
	}
	p.diedBeforeExec = beforeExec(p.pid)
	children.add(p)
	monitor.started(p)
	return p, nil
}

// forkExec gives a text file with no #! line to the shell, as execvp does.
func forkExec(s *Spec, attr *syscall.ProcAttr) (int, error) {
	pid, err := syscall.ForkExec(s.Path, s.Args, attr)
	if errors.Is(err, syscall.ENOEXEC) && isText(within(s.Dir, s.Path)) {
		return syscall.ForkExec(Shell, append([]string{"sh", "--", s.Path}, s.Args[1:]...), attr)
	}
	return pid, err
}

// Wait returns when the process has ended and, if it was being stopped, when
// the rest of its group has too.
func (p *Process) Wait() Exit {
	status := p.waitForEnd()
	exit := Exit{Status: status.ExitStatus()}
	if status.Signaled() {
		exit.Signal = status.Signal()
		exit.Status = 128 + int(exit.Signal)
	}
	typed := p.typedKey(status)

	p.mu.Lock()
	exit.Stopped = p.stopping || p.diedBeforeExec && status.Signaled()
	if !p.stopping {
		exit.Typed = typed
	}
	sweep := exit.Stopped || exit.Typed != 0
	p.gone = !sweep
	p.mu.Unlock()

	if sweep {
		p.sweep()
	}
	p.endLoan(sweep || status.Signaled())
	children.remove(p)
	monitor.ended()
	return exit
}

func (p *Process) waitForEnd() syscall.WaitStatus {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(p.pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return children.reapedStatus(p)
		case status.Exited() || status.Signaled():
			return status
		default:
			p.suspended(status.StopSignal())
		}
	}
}

// sweep ends what is left of the group once its leader has gone.
func (p *Process) sweep() {
	p.Stop(syscall.SIGTERM)
	for pause := time.Millisecond; groupAlive(p.pid); pause = min(2*pause, 50*time.Millisecond) {
		time.Sleep(pause)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gone = true
	p.killer.Stop()
}

// Stop sends sig to the group. Whatever is alive when the grace period that
// began with the first call is over gets SIGKILL. Stop does nothing to a
// process that has ended by itself.
func (p *Process) Stop(sig syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gone {
		return
	}
	if !p.stopping {
		p.stopping = true
		p.killer = time.AfterFunc(p.grace, func() { p.signal(syscall.SIGKILL) })
	}
	// Either fails only if nothing that we may signal is left.
	_ = syscall.Kill(-p.pid, sig)
	_ = syscall.Kill(-p.pid, syscall.SIGCONT)
}

// pause sends the group sig, which is a signal that stops processes.
func (p *Process) pause(sig syscall.Signal) { p.signal(sig) }

// signal sends sig to the group, unless the run is over.
func (p *Process) signal(sig syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.gone {
		_ = syscall.Kill(-p.pid, sig)
	}
}

// Pid returns the process's id, which is also its group's.
func (p *Process) Pid() int { return p.pid }
