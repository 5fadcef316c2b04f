package proc

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
)

var reaper childReaper

// A childReaper polls our children at each SIGCHLD. It has no goroutine: one of
// those that are waiting does the work for all. It leaves alone the children that
// other code in this process has started.
type childReaper struct {
	adopting atomic.Bool    // we are PID 1, and it reaps every child
	polling  sync.Mutex     // is held while a signal is answered
	signals  chan os.Signal // is made by the first join

	mu        sync.Mutex // guards the rest
	waiters   int
	listening bool
	briefRuns int // how many in a row could have done without the signal
}

// briefRunsToStop is how many brief runs in a row end the listening. To start
// and stop it costs more than a few signals do.
const briefRunsToStop = 8

// AdoptOrphans reaps orphaned processes from now on, if this process is PID 1.
// It must come before the first Start.
func AdoptOrphans() {
	if os.Getpid() != 1 || reaper.adopting.Swap(true) {
		return
	}
	reaper.join()
	go func() {
		reapAll()
		for {
			reaper.await(nil)
		}
	}()
}

func (r *childReaper) isListening() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.listening
}

// join adds a waiter, which must then poll its process once: the SIGCHLD for it
// may have come already.
func (r *childReaper) join() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiters++
	if r.signals == nil {
		r.signals = make(chan os.Signal, 1)
	}
	if !r.listening {
		r.listening = true
		signal.Notify(r.signals, syscall.SIGCHLD)
	}
}

// leave removes a waiter. brief says that waitBriefly would have done for it.
func (r *childReaper) leave(brief bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiters--
	r.briefRuns++
	if !brief || r.waiters > 0 {
		r.briefRuns = 0
	}
	if r.briefRuns == briefRunsToStop {
		r.listening, r.briefRuns = false, 0
		signal.Stop(r.signals)
	}
}

// await returns when changed is ready, or once it has answered a SIGCHLD.
func (r *childReaper) await(changed <-chan struct{}) {
	select {
	case <-changed:
	case <-r.signals:
		r.polling.Lock()
		defer r.polling.Unlock()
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
