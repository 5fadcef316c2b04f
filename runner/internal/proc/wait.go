package proc

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
)

// A blocking wait4 would hold a thread for each process and could not be given
// up, so no call here blocks in one. One goroutine, the reaper, answers SIGCHLD
// for all. A short run on Linux is over before it needs that; see waitBriefly.

// waitForEnd returns the process's status, or false if Stop has given up on it.
func (p *Process) waitForEnd() (status syscall.WaitStatus, ended bool) {
	if !reaper.running() {
		p.waitBriefly()
	}
	if !p.isReaped() {
		reaper.acquire()
		defer reaper.release()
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
		<-p.changed
	}
}

// reapLater reaps a process that Wait has given up on, whenever it ends.
func (p *Process) reapLater() {
	reaper.acquire()
	defer reaper.release()
	p.poll()
	for !p.isReaped() {
		<-p.changed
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

var reaper childReaper

// A childReaper polls our children at each SIGCHLD, for as long as it has users.
// It leaves alone the children that other code in this process has started.
type childReaper struct {
	adopting atomic.Bool // we are PID 1, and it reaps every child

	mu      sync.Mutex // guards the rest
	users   int
	signals chan os.Signal
}

// AdoptOrphans reaps orphaned processes from now on, if this process is PID 1.
// It must come before the first Start.
func AdoptOrphans() {
	if os.Getpid() == 1 && !reaper.adopting.Swap(true) {
		reaper.acquire()
	}
}

func (r *childReaper) running() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.users > 0
}

// acquire adds a user, which must then poll its process once: the SIGCHLD for it
// may have come already.
func (r *childReaper) acquire() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users++
	if r.users == 1 {
		r.signals = make(chan os.Signal, 1)
		signal.Notify(r.signals, syscall.SIGCHLD)
		go r.run(r.signals)
	}
}

func (r *childReaper) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users--
	if r.users == 0 {
		signal.Stop(r.signals)
		close(r.signals)
	}
}

func (r *childReaper) run(signals <-chan os.Signal) {
	for open := true; open; _, open = <-signals {
		if r.adopting.Load() {
			reapAll()
		} else {
			pollChildren()
		}
	}
}

// pollChildren polls the children that have changed or, if the system cannot
// say which of ours those are, all of them.
func pollChildren() {
	for {
		pid, known := changedChild()
		if known && pid == 0 {
			return
		}
		p := children.find(pid)
		if p == nil || !p.poll() {
			break
		}
	}
	for _, p := range children.all() {
		p.poll()
	}
}

// reapAll takes the status of every child that has one, orphans included.
func reapAll() {
	forkMu.Lock()
	defer forkMu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
		if pid <= 0 {
			return
		}
		if p := children.find(pid); p != nil {
			p.mu.Lock()
			p.record(status)
			p.mu.Unlock()
		}
	}
}
