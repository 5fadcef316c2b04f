package proc

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// children is every process that has been started and not yet waited for.
var children registry

type registry struct {
	// mu is held across a fork, so a child is listed before the orphan reaper
	// can see it, and none starts during a suspension. It is taken before
	// tty.mu, and that before Process.mu.
	mu      sync.Mutex
	live    map[int]*Process
	lookout lookout

	adopting sync.Once
}

// add needs r.mu.
func (r *registry) add(p *Process) {
	if r.live == nil {
		r.live = map[int]*Process{}
	}
	if r.live[p.pid] = p; p.terminal != Never {
		r.lookout.expect()
	}
}

func (r *registry) remove(p *Process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live[p.pid] == p {
		delete(r.live, p.pid)
	}
	if len(r.live) == 0 {
		r.lookout.rest()
	}
}

// AdoptOrphans does init's duty from now on, if this process is PID 1.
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

// Suspend stops every process and takes the terminal back, calls meanwhile,
// and then lets them all go on.
func Suspend(meanwhile func()) {
	done := guardForks()
	children.mu.Lock()
	defer children.mu.Unlock()
	for _, p := range children.live {
		p.interruptLoan(false)
		if p.terminal == Never {
			p.signal(syscall.SIGSTOP) // a group alone in its session discards SIGTSTP
		} else {
			p.signal(syscall.SIGTSTP)
		}
	}
	tty.mu.Lock() // taking the terminal back forks too, and we cannot stop in mid-fork
	done()
	meanwhile()
	tty.mu.Unlock()
	for _, p := range children.live {
		p.resumeLoan()
		p.signal(syscall.SIGCONT)
	}
}
