package proc

import (
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Terminal says what a process may do with our controlling terminal.
type Terminal int

const (
	// OnRequest lends the terminal when the process stops because it needs it.
	OnRequest Terminal = iota
	// FromStart lends the terminal before the program begins.
	FromStart
	// Never puts the process in a session with no controlling terminal.
	Never
)

// tty is our controlling terminal, which one process at a time may borrow.
var tty struct {
	mu     sync.Mutex
	opened bool
	fd     int // negative if there is no terminal
	holder *Process
	modes  *unix.Termios // ours, from before the loan
}

// loan is a process's claim on the terminal.
type loan struct {
	wanted  bool          // it has asked, and keeps the terminal to its end
	over    bool          // it has ended
	waiting bool          // a goroutine is waiting for our turn in the foreground
	modes   *unix.Termios // its own, from before a suspension
}

// foregroundPoll is how often a waiting claim looks again: a shell's fg sends
// no signal to a job that is already running.
const foregroundPoll = 100 * time.Millisecond

// hasTerminal needs tty.mu.
func hasTerminal() bool {
	if !tty.opened {
		tty.opened = true
		tty.fd, _ = unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	}
	return tty.fd >= 0
}

// foreground returns the group that has the terminal, or 0. It needs tty.mu.
func foreground() int {
	group, _ := unix.IoctlGetInt(tty.fd, unix.TIOCGPGRP)
	return group
}

// canLend reports whether the terminal is ours, and saves its modes if so. It
// needs tty.mu.
func canLend() bool {
	if !hasTerminal() || tty.holder != nil {
		return false
	}
	if group := foreground(); group == 0 || group != syscall.Getpgrp() {
		return false
	}
	var err error
	tty.modes, err = unix.IoctlGetTermios(tty.fd, getModes)
	return err == nil
}

// noTTY stands for a terminal's descriptor when there is no terminal to lend.
const noTTY = -1

// startWithTerminal calls start, which forks p. If p is to begin in the
// foreground, start gets the terminal's descriptor, and otherwise noTTY. It
// needs forkMu.
func (p *Process) startWithTerminal(start func(ttyFD int) error) error {
	if p.terminal != FromStart {
		return start(noTTY)
	}
	tty.mu.Lock()
	defer tty.mu.Unlock()
	if !canLend() {
		return start(noTTY)
	}
	tty.holder, p.loan.wanted = p, true
	err := start(tty.fd)
	if err != nil {
		takeBack(false)
	}
	return err
}

// suspended deals with a process that sig has stopped.
func (p *Process) suspended(sig syscall.Signal) {
	if sig == syscall.SIGTTIN || sig == syscall.SIGTTOU {
		if !p.claim() && p.denied != nil {
			p.denied()
		}
	} else if p.interruptLoan(true) {
		// Ctrl-Z reached only the borrower: pass it to those it was meant for.
		_ = syscall.Kill(0, syscall.SIGTSTP)
	}
}

// claim lends p the terminal and continues it. If that has to wait, claim
// returns false and it happens later.
func (p *Process) claim() bool {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	if p.loan.over {
		return true
	}
	p.loan.wanted = true
	if p.lend() {
		return true
	}
	if !p.loan.waiting {
		p.loan.waiting = true
		time.AfterFunc(foregroundPoll, p.claimAgain)
	}
	return false
}

func (p *Process) claimAgain() {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	p.loan.waiting = p.loan.wanted && !p.lend()
	if p.loan.waiting {
		time.AfterFunc(foregroundPoll, p.claimAgain)
	}
}

// lend needs tty.mu.
func (p *Process) lend() bool {
	if tty.holder == p && foreground() != p.pid {
		tty.holder = nil // the shell took the terminal while we were stopped
	}
	if tty.holder != p {
		if !canLend() {
			return false
		}
		if p.loan.modes != nil {
			_ = unix.IoctlSetTermios(tty.fd, setModes, p.loan.modes)
		}
		_ = unix.IoctlSetPointerInt(tty.fd, unix.TIOCSPGRP, p.pid)
		tty.holder = p
	}
	p.signal(syscall.SIGCONT)
	return true
}

// typedKey returns SIGINT or SIGQUIT if p holds the terminal and status is what
// that key would cause, and otherwise 0.
func (p *Process) typedKey(status syscall.WaitStatus) syscall.Signal {
	switch {
	case !p.holdsTerminal():
		return 0
	case status.ExitStatus() == 128+int(syscall.SIGINT):
		return syscall.SIGINT
	case status.Signal() == syscall.SIGINT, status.Signal() == syscall.SIGQUIT:
		return status.Signal()
	}
	return 0
}

func (p *Process) holdsTerminal() bool {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	return tty.holder == p
}

// interruptLoan takes the terminal back for a suspension, and reports whether
// p held it. ifStopped is for news of a stop, which may be older than the end of
// the suspension that caused it.
func (p *Process) interruptLoan(ifStopped bool) bool {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	if tty.holder != p || ifStopped && hasResumed(p.pid) {
		return false
	}
	p.loan.modes, _ = unix.IoctlGetTermios(tty.fd, getModes)
	takeBack(false)
	return true
}

func (p *Process) resumeLoan() {
	tty.mu.Lock()
	wanted := p.loan.wanted
	tty.mu.Unlock()
	if wanted {
		p.claim()
	}
}

// endLoan takes the terminal back for good. If p was cut short, what was typed
// for it is discarded: half a password must not reach the shell.
func (p *Process) endLoan(cutShort bool) {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	p.loan.wanted, p.loan.over = false, true
	if tty.holder == p {
		takeBack(cutShort)
	}
}

// takeBack makes ours the foreground group again and restores its modes, unless
// somebody else has the terminal by now. It needs tty.mu.
func takeBack(discardInput bool) {
	borrower := tty.holder.pid
	tty.holder = nil
	ours := syscall.Getpgrp()
	if group := foreground(); group != borrower && group != ours && group != 0 && groupAlive(group) {
		return
	}
	// From the background this takes SIGTTOU blocked, which Go offers portably
	// in one place: between fork and exec. The exec then fails, as intended.
	pid, err := syscall.ForkExec("", []string{""}, &syscall.ProcAttr{
		Sys: &syscall.SysProcAttr{Foreground: true, Pgid: ours, Ctty: tty.fd},
	})
	if err == nil { // a key ended it first
		_, _ = syscall.Wait4(pid, nil, 0, nil)
	}
	if foreground() != ours {
		return
	}
	if discardInput {
		_ = unix.IoctlSetTermios(tty.fd, setModesAndFlush, tty.modes)
	} else {
		_ = unix.IoctlSetTermios(tty.fd, setModes, tty.modes)
	}
}
