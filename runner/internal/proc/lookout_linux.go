package proc

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A lookout finds requests for the terminal that Wait cannot hear. A request
// stops the whole group, but for a leader such as timeout(1) that is deaf to it.
//
// Most runs are over before the first look. Setting one of Go's timers for each
// would wake a second thread, a tenth of a run's cost, so that first wait is on a
// timerfd. Its methods need children.mu.
type lookout struct {
	fd      int      // 0 until it is needed; negative if there is no terminal to ask for
	timer   *os.File // keeps fd open
	armed   bool
	watched map[*Process]bool // those that were alive at the last look
}

// longestLookout is the longest pause between two looks at one process.
const longestLookout = 8 * foregroundPoll

// expect sees to it that a new process is looked at soon.
func (l *lookout) expect() {
	if l.fd == 0 {
		l.open()
	}
	if l.fd > 0 && !l.armed {
		l.set(foregroundPoll)
	}
}

// rest is for when no process is left.
func (l *lookout) rest() {
	if l.armed {
		l.set(0)
	}
}

func (l *lookout) set(d time.Duration) {
	l.armed = d > 0
	_ = unix.TimerfdSettime(l.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil)
}

func (l *lookout) open() {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	if l.fd = -1; !hasTerminal() {
		return
	}
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return
	}
	l.fd = fd
	l.timer = os.NewFile(uintptr(fd), "timerfd")
	go func() {
		for ticks := make([]byte, 8); ; {
			if _, err := l.timer.Read(ticks); err != nil {
				return
			}
			l.watchAll()
		}
	}()
}

// watchAll takes children.mu itself.
func (l *lookout) watchAll() {
	children.mu.Lock()
	defer children.mu.Unlock()
	l.armed = false
	watched := map[*Process]bool{}
	for _, p := range children.live {
		if watched[p] = true; p.terminal != Never && !l.watched[p] {
			go p.watch()
		}
	}
	l.watched = watched
}

// watch looks at p until it has asked, has ended, or has shown that it can hear.
func (p *Process) watch() {
	for pause := foregroundPoll; !p.hasAskedOrEnded(); pause = min(2*pause, longestLookout) {
		children.mu.Lock() // a suspension's stop is no request
		deaf, asking := unheardRequest(p.pid)
		children.mu.Unlock()
		if asking {
			p.suspended(syscall.SIGTTIN)
		}
		if asking || !deaf && pause == longestLookout {
			return
		}
		time.Sleep(pause)
	}
}

func (p *Process) hasAskedOrEnded() bool {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	return p.loan.wanted || p.loan.over
}

// unheardRequest reports whether the leader would go on if its group asked for
// the terminal and, if so, whether a member has stopped.
func unheardRequest(leader int) (deaf, asking bool) {
	const requests = 1<<(syscall.SIGTTIN-1) | 1<<(syscall.SIGTTOU-1)
	s := readStat(leader)
	if deaf = s.diverted&requests != 0; !deaf || s.state == 'T' {
		return deaf, false
	}
	for pid := range members(leader) {
		if readStat(pid).state == 'T' {
			return true, true
		}
	}
	return true, false
}
