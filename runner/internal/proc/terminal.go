package proc

import (
	"os"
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

// loan is a process's claim on the terminal.
type loan struct {
	wanted    bool          // it has asked, and keeps the terminal to its end
	waiting   bool          // it is stopped until it can have it
	prompting bool          // it asked with SIGTTOU
	over      bool          // it has ended
	checks    int           // how many more times to look for a late stop
	timer     *time.Timer   // for checkLoan; nil until it is wanted
	modes     *unix.Termios // its own, from before a suspension
	witness   *witness      // may be nil
}

// foregroundPoll is how often a loan is checked. No signal tells us that a shell's
// fg has given us the terminal, or that it has hung up while lent.
const foregroundPoll = 100 * time.Millisecond

// lateStopChecks is how many checks after a request look for a late stop. Each
// reads the process table, so they do not go on for the whole loan.
const lateStopChecks = 10

// noTTY stands for a terminal's descriptor when there is no terminal to lend.
const noTTY = -1

// startWithTerminal calls start, which forks p. If p is to begin in the
// foreground, start gets the terminal's descriptor, and otherwise noTTY. It
// needs forkMu.
func (p *Process) startWithTerminal(start func(ttyFD int) error) error {
	if p.terminal != FromStart && !childInheritsTTOU {
		return start(noTTY)
	}
	tty.mu.Lock()
	defer tty.mu.Unlock()
	ttyFD := noTTY
	if p.terminal == FromStart && tty.canLend() {
		ttyFD = tty.fd
		p.addWitness()
		tty.beginLoan(p)
	}
	if childInheritsTTOU {
		tty.ttou.ignore(false)
	}
	err := start(ttyFD)
	tty.updateTTOU()
	switch {
	case ttyFD == noTTY:
	case err != nil:
		tty.endLoan(false)
		p.dismissWitness()
	default:
		p.want()
	}
	return err
}

// addWitness has p join the group of a witness, if it needs one. It needs forkMu
// and tty.mu.
func (p *Process) addWitness() {
	if !tty.pace.note(time.Now()) {
		return
	}
	p.loan.witness = startWitness()
	if p.loan.witness != nil {
		p.group = p.loan.witness.pid
	}
}

// dismissWitness returns the signal that the witness got, or 0. It needs tty.mu.
func (p *Process) dismissWitness() syscall.Signal {
	w := p.loan.witness
	if w == nil {
		return 0
	}
	p.loan.witness = nil
	return w.dismiss()
}

// want records that p is to have the terminal from now on. It needs tty.mu.
func (p *Process) want() {
	p.loan.wanted = true
	p.trackDescendants()
	if p.loan.timer == nil {
		p.loan.timer = time.AfterFunc(foregroundPoll, p.checkLoan)
	}
}

// checkLoan lends p the terminal if it is still waiting, or looks for a hangup
// and a late stop.
func (p *Process) checkLoan() {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	switch {
	case p.loan.over:
		return
	case tty.holder == p:
		tty.relayHangup()
		if p.loan.checks > 0 {
			p.loan.checks--
			p.continueLateStops()
		}
	case p.loan.waiting:
		p.lend()
	}
	p.loan.timer.Reset(foregroundPoll)
}

// continueLateStops continues the members of p's group that are stopped while p
// is not. A program such as sudo catches the signal that stopped p, and then stops
// itself, which may be after we have continued the group. It needs tty.mu.
func (p *Process) continueLateStops() {
	processes, _ := listProcesses()
	if !hasResumed(p.pid) {
		return // Ctrl-Z has stopped them all
	}
	for _, member := range processes {
		if member.group == p.group && member.stopped {
			_ = syscall.Kill(member.pid, syscall.SIGCONT)
		}
	}
}

// suspended deals with a process that sig has stopped.
func (p *Process) suspended(sig syscall.Signal) {
	if sig == syscall.SIGTTIN || sig == syscall.SIGTTOU {
		if !p.request(sig) && p.denied != nil {
			p.denied()
		}
		return
	}
	tty.mu.Lock()
	defer tty.mu.Unlock()
	// The stop may be that of a suspension which is over by now.
	if tty.holder != p || hasResumed(p.pid) {
		return
	}
	// With no shell above us Ctrl-Z does nothing, and a prompt must keep its modes.
	if session, _ := unix.Getsid(0); session == syscall.Getpgrp() {
		p.signal(syscall.SIGCONT)
		return
	}
	p.interruptLoan(false) // the key has discarded what was typed
	// Ctrl-Z reached only the borrower: pass it to those it was meant for.
	_ = syscall.Kill(0, syscall.SIGTSTP)
}

// request lends p the terminal and continues it. If that has to wait, request
// returns false and it happens later.
func (p *Process) request(sig syscall.Signal) bool {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	if p.loan.over {
		return true
	}
	p.loan.prompting = p.loan.prompting || sig == syscall.SIGTTOU
	p.loan.checks = lateStopChecks
	p.want()
	return p.lend()
}

// lend needs tty.mu.
func (p *Process) lend() bool {
	if tty.holder == p && tty.foreground() != p.group {
		tty.holder = nil // the shell took the terminal while we were stopped
		tty.updateTTOU()
	}
	if tty.holder != p {
		p.loan.waiting = !tty.canLend()
		if p.loan.waiting {
			return false
		}
		tty.beginLoan(p)
		tty.applyModes(p.loan.modes, false)
		tty.setForeground(p.group)
	}
	p.signal(syscall.SIGCONT)
	return true
}

// interruptLoan takes the terminal from p, which is to have it again with the same
// modes. It needs tty.mu.
func (p *Process) interruptLoan(discardInput bool) {
	p.loan.modes = tty.currentModes()
	tty.endLoan(discardInput)
}

// RecallTerminal takes the terminal back from a process that is waiting for other
// input, which the owner supplies. It leaves it with one that has turned echo off.
// The process may ask again, and a shell may just take it, so call this for as
// long as the wait lasts.
func RecallTerminal() {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	if p := tty.holder; p != nil {
		if modes := tty.currentModes(); modes == nil || modes.Lflag&unix.ECHO == 0 {
			return
		}
		p.loan.wanted, tty.recalled = false, p
	}
	if tty.recalled == nil {
		return
	}
	tty.setForeground(syscall.Getpgrp())
	if tty.holder != nil {
		tty.endLoan(false)
	}
}

// resumeLoan gives p the terminal again after a suspension, if it is to have it.
// It needs tty.mu.
func (p *Process) resumeLoan() {
	if p.loan.wanted {
		p.lend()
	}
}

// typedKey returns SIGINT or SIGQUIT if p held the terminal when that key was
// typed, as far as its status or its witness shows. Otherwise it returns 0.
func (p *Process) typedKey(status syscall.WaitStatus) syscall.Signal {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	if tty.holder != p {
		return 0
	}
	sig := status.Signal()
	if status.ExitStatus() == 128+int(syscall.SIGINT) {
		sig = syscall.SIGINT
	}
	if w := p.loan.witness; w != nil && !status.Signaled() && sig != syscall.SIGINT && time.Since(w.started) < briefRun {
		p.loan.wanted = false
		tty.endLoan(false)
		sig = p.dismissWitness()
	}
	switch sig {
	case syscall.SIGINT, syscall.SIGQUIT:
		return sig
	case syscall.SIGTSTP:
		_ = syscall.Kill(0, sig)
	}
	return 0
}

// endLoan takes the terminal back for good. If p was cut short, what was typed
// for it is discarded: half a password must not reach the shell.
func (p *Process) endLoan(cutShort bool) {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	p.loan.wanted, p.loan.over = false, true
	if p.loan.timer != nil {
		p.loan.timer.Stop()
	}
	switch {
	case tty.holder == p:
		tty.endLoan(cutShort)
	case tty.recalled == p, tty.owner != nil && tty.exists() && tty.foreground() == p.group:
		// A process that ignores SIGTTOU can take the terminal without asking.
		tty.takeFrom(p)
	}
	if tty.recalled == p {
		tty.recalled = nil
		tty.updateTTOU()
	}
	p.dismissWitness()
}

// hasResumed reports whether a child is known not to be stopped.
func hasResumed(pid int) bool {
	info, err := readProcess(pid)
	return err == nil && info.parent == os.Getpid() && !info.stopped
}
