package proc

import (
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

// forkMu is held across a fork and across a suspension. So a child is listed
// before the orphan reaper can see it, and none starts while we are suspended.
// The lock order is forkMu, tty.mu, Process.mu, children.mu.
var forkMu sync.Mutex

// children is every process that has been started and not yet waited for.
var children registry

type registry struct {
	mu   sync.Mutex
	live map[int]*Process

	adopting sync.Once
}

func (r *registry) add(p *Process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live == nil {
		r.live = map[int]*Process{}
	}
	r.live[p.pid] = p
}

func (r *registry) remove(p *Process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live[p.pid] == p {
		delete(r.live, p.pid)
	}
}

func (r *registry) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.live)
}

func (r *registry) all() []*Process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.live))
}

// AdoptOrphans reaps orphaned processes from now on, if this process is PID 1.
func AdoptOrphans() {
	if os.Getpid() == 1 {
		children.adopting.Do(children.adoptOrphans)
	}
}

// adoptOrphans starts the reaper. It cannot tell a run from an orphan until it
// has reaped it, so it leaves a run's status for its Wait.
func (r *registry) adoptOrphans() {
	died := make(chan os.Signal, 1)
	signal.Notify(died, syscall.SIGCHLD)
	go func() {
		for {
			for r.reapOne() {
				continue
			}
			<-died
		}
	}()
}

func (r *registry) reapOne() bool {
	forkMu.Lock()
	defer forkMu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	var status syscall.WaitStatus
	pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
	if p := r.live[pid]; p != nil {
		p.reaped = status
	}
	return pid > 0
}

func (r *registry) reapedStatus(p *Process) syscall.WaitStatus {
	r.mu.Lock()
	defer r.mu.Unlock()
	return p.reaped
}
