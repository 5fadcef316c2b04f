//go:build !portable

package proc

import (
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var monitor ttyMonitor

// A ttyMonitor finds requests for the terminal that Wait does not see. A request
// stops the whole group, but not a leader such as timeout(1) that ignores it.
//
// Most runs end before the first check. Setting a Go timer for each would wake a
// second thread, a tenth of a run's cost, so that first wait is on a timerfd.
type ttyMonitor struct {
	mu      sync.Mutex // is taken before tty.mu
	opened  bool
	fd      int
	timer   *os.File // keeps fd open; nil if there is no terminal to ask for
	armed   bool
	watched map[*Process]bool // those that were alive at the last check
}

// maxCheckInterval is the longest pause between two checks of one process.
const maxCheckInterval = 8 * foregroundPoll

// started schedules the first check of a new process.
func (m *ttyMonitor) started(p *Process) {
	if p.terminal == Never {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.opened {
		m.open()
	}
	if m.timer != nil && !m.armed {
		m.set(foregroundPoll)
	}
}

// ended cancels the next check if no process is left.
func (m *ttyMonitor) ended() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.armed && children.count() == 0 {
		m.set(0)
	}
}

func (m *ttyMonitor) set(d time.Duration) {
	m.armed = d > 0
	_ = unix.TimerfdSettime(m.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil)
}

func (m *ttyMonitor) open() {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	m.opened = true
	if !tty.exists() {
		return
	}
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return
	}
	m.fd = fd
	m.timer = os.NewFile(uintptr(fd), "timerfd")
	go func() {
		ticks := make([]byte, 8)
		for {
			if _, err := m.timer.Read(ticks); err != nil {
				return
			}
			m.watchAll()
		}
	}()
}

func (m *ttyMonitor) watchAll() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.armed = false
	watched := map[*Process]bool{}
	for _, p := range children.all() {
		watched[p] = true
		if p.terminal != Never && !m.watched[p] {
			go p.watch()
		}
	}
	m.watched = watched
}

// watch checks p until it has asked for the terminal, has ended, or has shown
// that a request would stop it.
func (p *Process) watch() {
	for pause := foregroundPoll; !p.hasAskedOrEnded(); pause = min(2*pause, maxCheckInterval) {
		forkMu.Lock() // a suspension's stop is no request
		ignores, asking := p.hiddenRequest()
		forkMu.Unlock()
		if asking {
			p.suspended(syscall.SIGTTIN)
		}
		if asking || !ignores && pause == maxCheckInterval {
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

// hiddenRequest reports whether p would go on if its group asked for
// the terminal and, if so, whether a member has stopped.
func (p *Process) hiddenRequest() (ignores, asking bool) {
	const requests = 1<<(syscall.SIGTTIN-1) | 1<<(syscall.SIGTTOU-1)
	s := readStat(p.pid)
	ignores = s.diverted&requests != 0
	if !ignores || s.state == 'T' {
		return ignores, false
	}
	for pid := range members(p.group) {
		if readStat(pid).state == 'T' {
			return true, true
		}
	}
	return true, false
}
