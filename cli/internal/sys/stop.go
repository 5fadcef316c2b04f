package sys

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// The kernel discards a pending SIGTSTP when SIGCONT arrives. We catch SIGTSTP and
// stop later, so we have to follow that rule ourselves.

// signalDelay is how long a signal may take to get from the kernel to a channel.
// Two that are closer than this may be seen in either order.
const signalDelay = 10 * time.Millisecond

// A stopTracker says whether the latest SIGTSTP still stands.
type stopTracker struct {
	mu        sync.Mutex
	cancelled bool
	stopping  bool      // the next SIGCONT ends a stop of our own
	strayCont time.Time // when any other SIGCONT last came
}

var stops stopTracker

// note records sig, and reports whether it is a request to stop.
func (t *stopTracker) note(sig os.Signal, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if sig == syscall.SIGTSTP {
		t.cancelled = now.Sub(t.strayCont) < signalDelay
		return !t.cancelled
	}
	if !t.stopping {
		t.strayCont = now
	}
	t.cancelled, t.stopping = true, false
	return false
}

// commit reports whether we should stop now.
func (t *stopTracker) commit() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopping = !t.cancelled
	return t.stopping
}

// NotifyStop relays SIGTSTP for the rest of the process's life, and reports
// whether it does: not if that signal was ignored on entry. The receiver tidies
// up and calls [StopSelf].
func NotifyStop(c chan<- os.Signal) bool {
	if Ignored(syscall.SIGTSTP) {
		return false
	}
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGCONT, syscall.SIGTSTP)
	go func() {
		for sig := range signals {
			if stops.note(sig, time.Now()) {
				select {
				case c <- sig:
				default:
				}
			}
		}
	}()
	return true
}

// stopStands waits for signals that are on their way, and reports whether no
// SIGCONT has cancelled the request to stop.
func stopStands() bool {
	time.Sleep(signalDelay)
	// Stop returns once the runtime has passed on all that it has caught, which
	// on a busy machine may take longer than the sleep.
	flush := make(chan os.Signal, 1)
	signal.Notify(flush, syscall.SIGCONT)
	signal.Stop(flush)
	time.Sleep(time.Millisecond) // lets the goroutine of NotifyStop run
	return stops.commit()
}
