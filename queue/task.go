package queue

import (
	"context"
	"time"
)

// A Task is a single run or a series that a pool has accepted.
type Task struct {
	pool     *Pool
	seq      uint64
	periodic bool

	// The rest is guarded by pool.mu.
	state state
	base  base  // which heap holds it, while it waits
	woken bool  // Wake was called during this run
	index int32 // its place in that heap, or in pool.running
	body  body  // nil once it has finished
	run   *runContext
	done  chan struct{} // made on demand
	err   error
}

type state uint8

const (
	waiting    state = iota
	running          // its body is running
	cancelling       // its body is running, for the last time
	finished
)

// A body is what a task runs. The Due matters only to a series.
type body interface {
	step(ctx context.Context) (Due, error)
}

// Wake makes a waiting task due now. If a run of a series is in progress, the
// next is due as soon as it returns, so a Wake is never lost; several before
// one run count as one. Wake has no effect on a task that will not run again.
func (t *Task) Wake() {
	p := t.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	switch t.state {
	case waiting:
		p.queue.hasten(t)
		p.dispatch()
	case running:
		t.woken = true
	}
}

// Cancel ends the task with [ErrCancelled], and reports whether this call did
// so. A waiting task leaves the pool at once. A run in progress goes on until
// it returns; if interrupt is set its context is cancelled, even when an
// earlier call has cancelled the task.
func (t *Task) Cancel(interrupt bool) bool {
	p := t.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	switch t.state {
	case waiting:
		p.queue.remove(t)
		t.settle(ErrCancelled)
		p.windDown()
		return true
	case finished:
		return false
	}
	if interrupt {
		t.run.interrupt()
	}
	first := t.state == running
	t.state = cancelling
	return first
}

// Done returns a channel that is closed when the task has finished: no run is
// in progress, and there will be no other.
func (t *Task) Done() <-chan struct{} {
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	if t.done == nil {
		t.done = make(chan struct{})
		if t.state == finished {
			close(t.done)
		}
	}
	return t.done
}

// Wait blocks until the task has finished and returns its outcome: nil, the
// error of its last run, a [*PanicError], or an error that is [ErrCancelled].
// If ctx ends first, Wait returns ctx.Err() and the task is unaffected.
func (t *Task) Wait(ctx context.Context) error {
	if err := await(ctx, t.Done()); err != nil {
		return err
	}
	return t.err
}

// Remaining returns the time until the task's next run is due. It is zero if
// the task is overdue, running or finished, and the longest Duration if it is
// never due.
func (t *Task) Remaining() time.Duration {
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	if t.state != waiting {
		return 0
	}
	return max(t.pool.queue.left(t), 0)
}

// Periodic reports whether the task is a series rather than a single run.
func (t *Task) Periodic() bool { return t.periodic }

// settle finishes a task that is neither queued nor running any more.
func (t *Task) settle(err error) {
	t.state, t.err, t.body, t.run = finished, err, nil, nil
	if t.done != nil {
		close(t.done)
	}
}

// await waits for done or for the end of ctx, and prefers done if both hold.
func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return nil
	default:
		return ctx.Err()
	}
}
