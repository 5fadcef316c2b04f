package proc

import (
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// killWait is how long processes have to die of SIGKILL.
	killWait = time.Second
	// The pause between two checks for what is still alive doubles between these.
	minStopPoll, maxStopPoll = time.Millisecond, 50 * time.Millisecond
	// maxRereads is how many times a signal is held back for another reading of
	// the process table.
	maxRereads = 4
	// maxResumes is how many times it is held back to let a fork finish.
	maxResumes = 3
)

// Stop sends sig to the process's group and to its descendants outside it.
// Those that outlive the process get SIGTERM, and whatever is alive when the grace
// period after the first signal is over gets SIGKILL. Stop does nothing to a
// process that has ended by itself.
//
// Stop only suspends the group, so that nothing forks or is orphaned while the
// descendants are noted. The signal follows shortly, and before Wait returns.
func (p *Process) Stop(sig syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop == nil {
		if p.reaped {
			return
		}
		p.beginStop(nil)
	}
	p.requestSignal(sig)
}

// beginStop takes the descendants that are known so far, if any. It needs p.mu.
func (p *Process) beginStop(known *tree) {
	if known == nil {
		known = newTree(p.pid, p.group)
	}
	p.stop = &stop{process: p, tree: known, done: make(chan struct{})}
	stopper.add(p.stop)
}

// requestSignal needs p.mu.
func (p *Process) requestSignal(sig syscall.Signal) {
	if p.stop.isDone() {
		return
	}
	if !p.reaped {
		p.continueOnDeath()
		_ = syscall.Kill(-p.group, syscall.SIGSTOP)
	}
	p.stop.requested = append(p.stop.requested, sig)
	stopper.wake()
}

// A stop is the progress of stopping one process and its descendants.
type stop struct {
	process   *Process
	requested []syscall.Signal // guarded by process.mu
	done      chan struct{}
	survivors error // may be read once done is closed

	// The rest belongs to the stopper.
	tree       *tree
	signals    []syscall.Signal // taken from requested, and not yet sent
	reaped     bool             // as of before the table was read
	terminated bool             // SIGTERM has been among the signals
	rereads    int
	resumes    int
	resumed    bool      // the tree is to be suspended again
	killAt     time.Time // zero before the first signal
	giveUpAt   time.Time // zero before SIGKILL
}

func (s *stop) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *stop) killed() bool { return !s.giveUpAt.IsZero() }

// takeRequests must come before the table is read, so that the table shows the
// group as Stop suspended it.
func (s *stop) takeRequests(now time.Time) {
	if s.resumed {
		s.resumed = false
		s.tree.signal(syscall.SIGSTOP)
	}
	p := s.process
	p.mu.Lock()
	defer p.mu.Unlock()
	graceOver := !s.killAt.IsZero() && !now.Before(s.killAt)
	if graceOver && !s.killed() && len(s.signals) == 0 {
		p.requestSignal(syscall.SIGKILL)
	}
	s.signals = append(s.signals, s.requested...)
	s.requested = nil
	s.reaped = p.reaped
	// A shell has its background commands ignore SIGINT and SIGQUIT.
	s.terminated = s.terminated || slices.Contains(s.signals, syscall.SIGTERM)
	if s.reaped && !s.terminated {
		s.terminated = true
		s.signals = append(s.signals, syscall.SIGTERM)
	}
}

// advance does what is due, and returns how soon it wants to be called again if
// nothing happens meanwhile. poll is the present pause between checks.
func (s *stop) advance(readTable func() (*table, error), poll time.Duration) time.Duration {
	if s.reaped && s.tree.isEmpty() {
		s.finish()
		return poll
	}
	if len(s.signals) == 0 && !s.reaped && !s.killed() && !s.tree.hasOutsiders() {
		return time.Until(s.killAt)
	}
	table, err := readTable()
	grew := s.tree.update(table, s.reaped)
	switch {
	case len(s.signals) > 0 && (grew || IsShortage(err)) && s.rereads < maxRereads:
		// Descendants outside the group were free to fork while the table was read.
		s.rereads++
		s.tree.signal(syscall.SIGSTOP)
		return minStopPoll
	case len(s.signals) > 0 && s.killAt.IsZero() && s.tree.mayBeForking() && s.resumes < maxResumes:
		// A fork that began with the signal blocked would make a child that never got it.
		s.resumes++
		s.resumed = true
		s.tree.resume()
		return minStopPoll << s.resumes
	case len(s.signals) > 0:
		s.sendSignals()
	case s.reaped && len(s.tree.alive(table)) == 0:
		s.finish()
	case s.killed() && time.Now().After(s.giveUpAt):
		s.survivors = describeSurvivors(s.tree.alive(table))
		s.finish()
	case s.killed():
		s.tree.signal(syscall.SIGKILL) // for those that were found late
	}
	if s.killed() {
		return poll
	}
	return min(poll, time.Until(s.killAt))
}

func (s *stop) sendSignals() {
	for _, sig := range s.signals {
		s.tree.signal(sig)
	}
	s.tree.resume()
	if s.killAt.IsZero() {
		s.killAt = time.Now().Add(s.process.grace)
	}
	if !s.killed() && slices.Contains(s.signals, syscall.SIGKILL) {
		s.giveUpAt = time.Now().Add(killWait)
	}
	s.signals, s.rereads = nil, 0
}

func (s *stop) finish() {
	p := s.process
	p.mu.Lock()
	defer p.mu.Unlock()
	close(s.done)
	notify(p.changed)
}

var stopper stopLoop

// A stopLoop advances all stops on one goroutine, which runs while there are
// any. Thousands of stops thus share each reading of the process table.
type stopLoop struct {
	mu    sync.Mutex
	stops []*stop
	woken chan struct{} // nil while the goroutine is not running
}

func (l *stopLoop) add(s *stop) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stops = append(l.stops, s)
	if l.woken == nil {
		l.woken = make(chan struct{}, 1)
		go l.run(l.woken)
	}
}

func (l *stopLoop) wake() {
	l.mu.Lock()
	defer l.mu.Unlock()
	notify(l.woken)
}

// unfinished returns the stops that are not done. If there are none, the
// goroutine must end.
func (l *stopLoop) unfinished() []*stop {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stops = slices.DeleteFunc(l.stops, (*stop).isDone)
	if len(l.stops) == 0 {
		l.woken = nil
	}
	return slices.Clone(l.stops)
}

func (l *stopLoop) run(woken <-chan struct{}) {
	poll := minStopPoll
	for stops := l.unfinished(); len(stops) > 0; stops = l.unfinished() {
		began := time.Now()
		pause := advanceAll(stops, poll)
		if pause <= 0 {
			continue
		}
		select {
		case <-woken:
			poll = minStopPoll
		case <-time.After(pause):
			// Where the table is slow to read, it is read less often.
			busy := time.Since(began) - pause
			poll = max(min(2*poll, maxStopPoll), min(4*busy, killWait/4))
		}
	}
}

// advanceAll returns how soon any of the stops wants to be advanced again.
func advanceAll(stops []*stop, poll time.Duration) time.Duration {
	now := time.Now()
	for _, s := range stops {
		s.takeRequests(now)
	}
	sharedTable := sync.OnceValues(readTable)
	var pauses []time.Duration
	for _, s := range stops {
		pause := s.advance(sharedTable, poll)
		if !s.isDone() {
			pauses = append(pauses, pause)
		}
	}
	if len(pauses) == 0 {
		return 0
	}
	return slices.Min(pauses)
}
