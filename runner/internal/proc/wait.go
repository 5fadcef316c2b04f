package proc

import (
	"errors"
	"syscall"
	"time"
)

// A blocking wait4 would hold a thread for each process and could not be given
// up, so nothing here blocks in one. SIGCHLD says when to poll, except that a
// short run on Linux is over before it needs that; see waitBriefly.

// waitForEnd returns the process's status, or false if Stop has given up on it.
func (p *Process) waitForEnd() (status syscall.WaitStatus, ended bool) {
	began := time.Now()
	if !reaper.isListening() && children.count() == 1 {
		p.waitBriefly()
	}
	if !p.isReaped() {
		reaper.join()
		defer func() { reaper.leave(couldWaitBriefly(time.Since(began))) }()
		p.poll()
	}
	for {
		p.handleStop()
		p.mu.Lock()
		status, ended = p.status, p.reaped
		abandoned := p.stop != nil && p.stop.isDone()
		p.mu.Unlock()
		if ended || abandoned {
			return status, ended
		}
		reaper.await(p.changed)
	}
}

// reapLater reaps a process that Wait has given up on, whenever it ends.
func (p *Process) reapLater() {
	reaper.join()
	defer reaper.leave(false)
	p.poll()
	for !p.isReaped() {
		reaper.await(p.changed)
	}
	p.unlist()
}

func (p *Process) isReaped() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.reaped
}

// handleStop acts on the latest stop of the process, if there is a new one.
func (p *Process) handleStop() {
	p.mu.Lock()
	sig := p.stopSignal
	p.stopSignal = 0
	p.mu.Unlock()
	if sig != 0 {
		p.suspended(sig)
	}
}

// statusLost stands for the status of a child that other code in this process
// has reaped: exit code 125, so that it is not taken for a success.
const statusLost = syscall.WaitStatus(125 << 8)

// poll reports whether the process has newly stopped or ended, and records how.
func (p *Process) poll() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reaped || reaper.adopting.Load() {
		return false
	}
	var status syscall.WaitStatus
	pid, err := syscall.Wait4(p.pid, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
	if errors.Is(err, syscall.ECHILD) {
		status = statusLost
	} else if pid != p.pid {
		return false
	}
	p.record(status)
	return true
}

// record needs p.mu.
func (p *Process) record(status syscall.WaitStatus) {
	// On the BSDs, Go reports a stop by SIGSTOP as neither stopped nor ended.
	sig := syscall.SIGSTOP
	if status.Stopped() {
		sig = status.StopSignal()
	}
	switch {
	case status.Exited() || status.Signaled():
		p.status, p.reaped, p.stopSignal = status, true, 0
		if p.stop != nil {
			stopper.wake()
		}
	case sig == syscall.SIGSTOP && p.stop != nil:
		return // Stop sent it
	default:
		p.stopSignal = sig
		p.continueOnDeath()
	}
	notify(p.changed)
}

// notify wakes the reader of a channel of capacity 1, without waiting for it.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
