package queue

import "time"

// A crew is the state of a pool's goroutines. At most one, the leader, waits
// on the timer. When it wakes it runs the due task itself, and a successor is
// summoned only if another task is waiting.
//
// Whenever the lock is free, a run may start and a task has a due time, either
// the leader will wake by that time or a worker has been summoned. dispatch
// restores this rule.
type crew struct {
	workers  int  // all goroutines
	idle     int  // those waiting out the keep-alive
	summoned bool // one is on its way to look at the queue
	leading  bool // there is a leader
	roused   bool // the leader has been told to wake

	wallAlarm, elapsedAlarm time.Duration // the leader's deadlines
}

// The methods of Pool in this file are called with p.mu held, unless they say
// otherwise.

// mayStart reports whether there is room for another run.
func (p *Pool) mayStart() bool {
	return p.starting == nil && (p.config.Workers == 0 || len(p.running) < p.config.Workers)
}

// dispatch sees to it that some worker attends to the queue.
func (p *Pool) dispatch() {
	switch {
	case p.summoned || !p.mayStart() || !p.queue.timed():
	case p.leading:
		if p.queue.wall.next() < p.wallAlarm || p.queue.elapsed.next() < p.elapsedAlarm {
			p.wakeLeader()
		}
	case p.idle > 0:
		p.summoned = true
		p.summons <- struct{}{}
	default:
		p.summoned = true
		p.workers++
		go p.work()
	}
}

func (p *Pool) wakeLeader() {
	if p.leading && !p.roused {
		p.roused = true
		p.timer.Wake()
	}
}

// work is a worker's life. It is called without the lock.
func (p *Pool) work() {
	var t *Task
	defer func() {
		if t != nil { // the task has ended this goroutine
			p.mu.Lock()
			p.finish(t, result{err: errGoexit})
			p.dispatch()
			p.retire()
		}
	}()
	p.mu.Lock()
	p.summoned = false
	for t = p.take(); t != nil; t = p.take() {
		p.mu.Unlock()
		r := t.perform()
		p.mu.Lock()
		p.finish(t, r)
	}
	p.retire()
}

// retire counts the calling worker out, and releases the lock.
func (p *Pool) retire() {
	p.workers--
	p.windDown()
	p.mu.Unlock()
}

// take waits for a due task and marks it as running. It returns nil if the
// worker is not needed. It releases the lock while it waits.
func (p *Pool) take() *Task {
	for {
		if p.mayStart() {
			if t := p.queue.poll(); t != nil {
				p.begin(t)
				return t
			}
			if !p.leading && p.queue.timed() {
				p.lead()
				continue
			}
		}
		p.dispatch()
		if !p.linger() {
			return nil
		}
	}
}

// lead waits on the timer, with the lock released.
func (p *Pool) lead() {
	wall, elapsed := p.queue.wall.next(), p.queue.elapsed.next()
	p.leading, p.wallAlarm, p.elapsedAlarm = true, wall, elapsed
	p.mu.Unlock()
	p.timer.Wait(time.Unix(0, int64(wall)), elapsed)
	p.mu.Lock()
	p.leading, p.roused = false, false
}

// linger waits out the keep-alive, with the lock released, and reports whether
// the worker was summoned meanwhile.
func (p *Pool) linger() bool {
	if p.config.KeepAlive == 0 || p.phase != open {
		return false
	}
	p.idle++
	p.mu.Unlock()
	called := false
	limit := time.NewTimer(p.config.KeepAlive)
	select {
	case <-p.summons:
		called = true
	case <-limit.C:
	case <-p.closing:
	}
	limit.Stop()
	p.mu.Lock()
	p.idle--
	select {
	case <-p.summons: // sent while this worker still counted as idle
		called = true
	default:
	}
	if called {
		p.summoned = false
	}
	return called
}

// begin marks a task that has left the queue as running.
func (p *Pool) begin(t *Task) {
	if t.wake == wakePending {
		t.wake = wakeServed
	} else {
		t.wake = wakeNone
	}
	t.state, t.index = running, int32(len(p.running))
	p.running = append(p.running, t)
	if p.config.Ordered {
		p.starting = t
	}
	p.dispatch()
}

// finish records the end of a run, and queues the next or settles the task.
// The caller must then attend to the queue, or dispatch.
func (p *Pool) finish(t *Task, r result) {
	n := len(p.running) - 1
	last := p.running[n]
	p.running[t.index], last.index = last, t.index
	p.running[n] = nil
	p.running = p.running[:n]
	p.completed++
	if p.starting == t {
		p.starting = nil
	}

	switch {
	case t.state == cancelling, r.again && !p.mayRepeat():
		t.settle(cancelled, r.err)
	case r.again:
		t.state = waiting
		p.queue.add(t, r.next.fixed(p.config.Clock))
		if t.wake == wakePending {
			p.queue.hasten(t)
		}
	default:
		t.settle(finished, r.err)
	}
}
