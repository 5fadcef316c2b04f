package runner

import (
	"context"
	"errors"
	"time"

	"github.com/every/every/queue"
)

// stallLimit is how long one job's observer may hold up other jobs.
const stallLimit = 10 * time.Millisecond

// yieldIfStalled lets the next task of an ordered pool begin after stallLimit,
// unless the timer is stopped.
func yieldIfStalled(ctx context.Context) *time.Timer {
	return time.AfterFunc(stallLimit, func() { queue.Started(ctx) })
}

func (j *activeJob) notify(call func(Observer)) {
	j.observerMu.Lock()
	defer j.observerMu.Unlock()
	call(j.observer)
}

// announce calls the observer's Starting. If the observer is stuck with another
// run's output, other jobs start meanwhile.
func (j *activeJob) announce(ctx context.Context, a *attempt) (Output, error) {
	if !j.observerMu.TryLock() {
		defer yieldIfStalled(ctx).Stop()
		j.observerMu.Lock()
	}
	defer j.observerMu.Unlock()
	j.update(func() { a.announced = true })
	j.background.stop()
	out, err := j.observer.Starting(a.Run)
	j.update(func() { j.answered(a, err) })
	return out, err
}

// The wait after ErrPutOff doubles between these bounds.
const (
	minPutOffDelay = 100 * time.Millisecond
	maxPutOffDelay = 30 * time.Second
)

// answered acts on what Starting returned. It needs mu.
func (j *activeJob) answered(a *attempt, err error) {
	switch {
	case err == nil:
		j.retryDelay = 0
	case errors.Is(err, ErrPutOff):
		j.withdraw(a)
		j.retryDelay = min(max(2*j.retryDelay, minPutOffDelay), maxPutOffDelay)
		j.retryAt = j.runner.clocks.read().moment().add(j.retryDelay)
	default:
		j.withdraw(a)
		j.abort(err)
		j.outcome.Run = a.Number
	}
}

func (j *activeJob) notice(err error) { j.notify(func(o Observer) { o.Notice(err) }) }

// noticeAsync sends a notice without waiting for the observer.
func (j *activeJob) noticeAsync(err error) { j.update(func() { j.noticeLocked(err) }) }

// noticeLocked is noticeAsync for a caller that holds mu.
func (j *activeJob) noticeLocked(err error) {
	if j.ending {
		return
	}
	j.busy++
	go func() {
		defer j.leave()
		j.notice(err)
	}()
}

// finishAsync finishes j on another goroutine. Jobs that end together are
// finished one after another, in order, unless an observer stalls.
func (r *Runner) finishAsync(j *activeJob) {
	// The pool stays open for as long as there is a job.
	_, _ = r.endings.Execute(func(ctx context.Context) {
		defer yieldIfStalled(ctx).Stop()
		j.finish()
	})
}
