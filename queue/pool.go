package queue

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Config holds a pool's settings. The zero Config runs every task as soon as
// it is due, on the system's clock.
type Config struct {
	// Workers is the most runs in progress at once; zero means no limit. Due
	// tasks beyond it wait in due order.
	Workers int
	// KeepAlive is how long, in real time, a spare goroutine waits for more
	// work before it ends. With zero it ends at once.
	KeepAlive time.Duration
	// Clock is the source of time; nil means SystemClock.
	Clock Clock
	// Ordered holds back each due task until the run that began before it has
	// called Started or returned.
	Ordered bool

	// KeepPeriodic lets series go on after Shutdown, to their own end.
	KeepPeriodic bool
	// DropDelayed makes Shutdown cancel single runs that are not yet due.
	DropDelayed bool

	// Decorate, if set, is called in place of each run, for logging and
	// metrics. It calls run once, with ctx or a context derived from it. A
	// panic comes back as a *PanicError, and ErrDone as nil. What it returns is
	// the task's error; a series goes on only if both that and run's are nil.
	Decorate func(ctx context.Context, t *Task, run func(context.Context) error) error
}

// A Pool runs tasks when they are due. Make one with [New], and release it
// with [Pool.Shutdown] or [Pool.ShutdownNow].
type Pool struct {
	config     Config
	timer      Timer
	summons    chan struct{} // calls one idle worker; never holds more than one
	closing    chan struct{} // closed on leaving the phase open
	terminated chan struct{} // closed on reaching the phase ended

	mu        sync.Mutex // guards the rest, and the pool's tasks
	phase     phase
	queue     delayQueue
	running   []*Task
	starting  *Task // under Ordered, the run that holds back the others
	submitted uint64
	completed uint64
	crew
}

// A phase is a stage in a pool's life. It never goes back.
type phase uint8

const (
	open     phase = iota
	draining       // after Shutdown
	stopping       // after ShutdownNow
	ended
)

// New returns a pool. It starts no goroutine until there is a task.
func New(c Config) (*Pool, error) {
	switch {
	case c.Workers < 0:
		return nil, fmt.Errorf("number of workers %d is negative", c.Workers)
	case c.KeepAlive < 0:
		return nil, fmt.Errorf("keep-alive %v is negative", c.KeepAlive)
	case c.Clock == nil:
		c.Clock = SystemClock()
	}
	timer, err := c.Clock.NewTimer()
	if err != nil {
		return nil, fmt.Errorf("cannot make a timer: %w", err)
	}
	return &Pool{
		config:     c,
		timer:      timer,
		summons:    make(chan struct{}, 1),
		closing:    make(chan struct{}),
		terminated: make(chan struct{}),
		queue:      delayQueue{clock: c.Clock},
	}, nil
}

// accept queues a new task and returns it.
func (p *Pool) accept(t *Task, due Due) (*Task, error) {
	due = due.fixed(p.config.Clock)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.phase != open {
		return nil, ErrRejected
	}
	t.pool, t.seq = p, p.submitted
	p.submitted++
	p.queue.add(t, due)
	p.dispatch()
	return t, nil
}

// Stats is a pool's counters at one instant.
type Stats struct {
	Active    int    // runs in progress
	Queued    int    // tasks waiting for their time or for a worker
	Completed uint64 // runs that have ended, well or badly
	Workers   int    // goroutines: running, idle or waiting on the timer
}

// Stats returns the pool's counters.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Stats{Active: len(p.running), Queued: p.queue.len(), Completed: p.completed, Workers: p.workers}
}

// Shutdown makes the pool refuse new tasks with [ErrRejected]. It returns at
// once and interrupts nothing. Series are cancelled and single runs still
// happen at their time, unless [Config] says otherwise.
func (p *Pool) Shutdown() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.phase != open {
		return
	}
	p.advance(draining)
	for _, l := range p.queue.leads() {
		t := l.task
		if t.periodic && !p.config.KeepPeriodic || !t.periodic && p.config.DropDelayed && l.left > 0 {
			p.queue.remove(t)
			t.settle(cancelled, nil)
		}
	}
	p.windDown()
}

// ShutdownNow makes the pool refuse new tasks and start no further run. It
// cancels the context of every run in progress, and returns without waiting
// for them. The result is the tasks that were waiting, cancelled, in due order.
func (p *Pool) ShutdownNow() []*Task {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advance(stopping)
	for _, t := range p.running {
		t.extra().interrupt()
	}
	tasks := p.queue.drain()
	for _, t := range tasks {
		t.settle(cancelled, nil)
	}
	p.windDown()
	return tasks
}

// AwaitTermination blocks until the pool has been shut down and every task has
// finished; the pool then holds no goroutine and no descriptor. If ctx ends
// first, it returns ctx.Err().
func (p *Pool) AwaitTermination(ctx context.Context) error { return await(ctx, p.terminated) }

func (p *Pool) advance(to phase) {
	if p.phase == open {
		close(p.closing)
	}
	p.phase = max(p.phase, to)
}

// mayRepeat reports whether a series may have another run.
func (p *Pool) mayRepeat() bool {
	return p.phase == open || p.phase == draining && p.config.KeepPeriodic
}

// windDown is called when a task or a worker has left. It releases a leader
// with nothing to wait for, and ends a pool that is shut down and empty.
func (p *Pool) windDown() {
	if !p.queue.timed() {
		p.wakeLeader()
	}
	if p.phase != open && p.phase != ended && p.workers == 0 && p.queue.len() == 0 {
		p.phase = ended
		p.timer.Close()
		close(p.terminated)
	}
}
