package queue

import (
	"context"
	"fmt"
	"time"
)

// Repeat starts a series. Its first run is due at first, and each run returns
// when the next is due. A run ends the series by returning an error, which is
// [ErrDone] for success. No goroutine is held between runs, and the task keeps
// its place among ties.
func (p *Pool) Repeat(first Due, step func(ctx context.Context) (Due, error)) (*Task, error) {
	if step == nil {
		return nil, errNilFunc
	}
	return p.accept(&Task{body: stepFunc(step), periodic: true}, first)
}

type stepFunc func(context.Context) (Due, error)

func (f stepFunc) step(ctx context.Context) (Due, error) { return f(ctx) }

// FixedDelay starts a series in which each run is due delay after the one
// before it ended. The delay must be positive. It ends as with [Pool.Repeat].
func (p *Pool) FixedDelay(first Due, delay time.Duration, f func(ctx context.Context) error) (*Task, error) {
	switch {
	case f == nil:
		return nil, errNilFunc
	case delay <= 0:
		return nil, fmt.Errorf("delay %v is not positive", delay)
	}
	return p.Repeat(first, func(ctx context.Context) (Due, error) { return After(delay), f(ctx) })
}

// Missed says what a fixed rate does about slots that went by during a slow
// run, a wait for a worker, a stop or a suspend.
type Missed int

const (
	// MissedOnce makes one run at once, then returns to the grid.
	MissedOnce Missed = iota
	// MissedSkip waits for the next slot. A run that would start a whole period
	// late is skipped too, but never two in a row, lest the series starve.
	MissedSkip
	// MissedAll makes up every run, back to back.
	MissedAll
)

// FixedRate starts a series whose run n is due at first + n × period, on the
// wall clock if first is. The period must be positive. A run brought forward
// by [Task.Wake] is an extra one and does not move the grid; if first is
// [Never], the grid starts with the first run. It ends as with [Pool.Repeat].
func (p *Pool) FixedRate(first Due, period time.Duration, missed Missed, f func(ctx context.Context) error) (*Task, error) {
	switch {
	case f == nil:
		return nil, errNilFunc
	case period <= 0:
		return nil, fmt.Errorf("period %v is not positive", period)
	case missed < MissedOnce || missed > MissedAll:
		return nil, fmt.Errorf("missed-run policy %d is unknown", missed)
	}
	first = first.fixed(p.config.Clock)
	r := &rate{clock: p.config.Clock, slot: first, period: period, missed: missed, f: f, floating: first.n == forever}
	r.task = Task{body: r, periodic: true}
	return p.accept(&r.task, first)
}

// A rate is the body of a fixed-rate series.
type rate struct {
	task     Task
	clock    Clock
	slot     Due // the earliest slot that has been neither run nor given up
	period   time.Duration
	missed   Missed
	floating bool // the grid has no first slot yet
	skipped  bool // the last step made no run
	f        func(context.Context) error
}

func (r *rate) step(ctx context.Context) (Due, error) {
	if r.floating {
		r.slot, r.floating = Due{}.fixed(r.clock), false
	}
	late := -r.slot.left(r.clock)
	switch {
	case late < 0: // woken before its slot
	case r.missed == MissedAll:
		r.slot.n = plus(r.slot.n, r.period)
	default:
		r.pass(late)
	}
	r.skipped = r.missed == MissedSkip && late >= r.period && !r.skipped && !r.task.woken()
	if r.skipped {
		return r.slot, nil
	}
	err := r.f(ctx)
	if r.missed == MissedSkip {
		if late := -r.slot.left(r.clock); late > 0 {
			r.pass(late - 1) // a slot that falls just now is not missed
		}
	}
	return r.slot, err
}

// pass moves to the first slot that is more than d after the present one.
func (r *rate) pass(d time.Duration) {
	r.slot.n = plus(r.slot.n+d-d%r.period, r.period)
}
