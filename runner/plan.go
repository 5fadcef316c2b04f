package runner

import (
	"iter"
	"math/rand/v2"
	"time"

	"github.com/every/every/queue"
)

// A plan works out when a job's next run is due. A slot is a due time before
// jitter.
type plan struct {
	*Schedule
	interval  time.Duration // starts as Schedule.Interval
	slot      moment
	jitter    time.Duration // drawn afresh for each slot
	anchor    moment        // what the interval before slot counts from; zero before the first run
	missed    int           // slots passed over since the last run
	deadlines []moment

	retry   bool // slot is the end of a backoff
	resumed bool // a pause has ended, which excuses a late single run
	tooLate bool // since the last run, we have woken too late for a slot
}

// lateLimit is how late a run may start under CatchUpNone, at the most.
const lateLimit = time.Minute

// newPlan carries on from next, unless that is zero.
func newPlan(schedule *Schedule, rules *Rules, next time.Time, now reading) plan {
	p := plan{Schedule: schedule, interval: schedule.Interval}
	switch {
	case !next.IsZero():
		p.moveTo(moment{next, true})
	case !p.At.IsZero():
		p.moveTo(moment{p.At.Round(0), true})
	case p.After != nil:
		p.moveTo(now.moment().add(*p.After))
	case p.Kind == OnCalendar:
		p.moveTo(p.following(now.moment(), now))
	default:
		p.moveTo(now.moment())
	}
	if rules.For != nil {
		p.deadlines = append(p.deadlines, now.moment().add(*rules.For))
	}
	if !rules.Until.IsZero() {
		p.deadlines = append(p.deadlines, moment{rules.Until.Round(0), true})
	}
	return p
}

func (p *plan) moveTo(slot moment) {
	p.slot = slot
	if p.Jitter > 0 {
		p.jitter = rand.N(p.Jitter)
	}
}

func (p *plan) due() moment { return p.slot.add(p.jitter) }

func (p *plan) following(slot moment, now reading) moment {
	if p.Kind == OnCalendar {
		return moment{p.Calendar.Next(now.wallTime(slot)), true}
	}
	return now.onSteady(slot).add(p.interval)
}

// hasSlots reports whether due times can pass by, one after another.
func (p *plan) hasSlots() bool { return p.Kind == OnCalendar || p.Kind != Once && p.interval > 0 }

// ready applies the catch-up policy, and reports whether a run is due now.
func (p *plan) ready(now reading) bool {
	if !p.hasSlots() {
		return now.since(p.due()) >= 0
	}
	return queue.Missed(p.CatchUp).BeforeRun(slotsAt{p, now})
}

// dropped reports whether a single run is too late to happen.
func (p *plan) dropped(now reading) bool {
	return p.Kind == Once && p.CatchUp == CatchUpNone && !p.resumed && now.since(p.due()) > lateLimit
}

// afterRun gives up, if the policy says so, the slots that a run outlasted.
func (p *plan) afterRun(now reading) {
	if p.hasSlots() {
		queue.Missed(p.CatchUp).AfterRun(slotsAt{p, now})
	}
}

// resume gives up the slots that passed during a pause.
func (p *plan) resume(now reading) {
	p.resumed = p.resumed || now.since(p.due()) > 0
	p.skipPast(now)
}

// skipPast gives up every slot that was due before now.
func (p *plan) skipPast(now reading) {
	if p.hasSlots() {
		queue.MissedSkip.AfterRun(slotsAt{p, now})
	}
}

// missedBy returns how many slots will have been given up since the last run, if
// there is no other. Those from the deadline on do not count.
func (p *plan) missedBy(now reading) int {
	for _, deadline := range p.deadlines {
		now = now.add(-max(now.since(deadline), 0))
	}
	final := *p
	final.skipPast(now)
	return final.missed
}

// take gives the slot that is due to a run, and moves on to the next.
func (p *plan) take(now reading) Run {
	if p.Kind != Once && !p.hasSlots() && p.jitter == 0 && !p.anchor.t.IsZero() {
		p.slot = now.moment() // back to back: a run is due when there is room for it
	}
	run := Run{Scheduled: p.local(p.slot, now), Late: now.since(p.due()), Missed: p.missed}
	p.missed = 0
	p.restart(p.slot, now)
	return run
}

func (p *plan) restart(from moment, now reading) {
	p.anchor, p.retry = from, false
	p.moveTo(p.following(from, now))
}

// runEnded moves the next slot where it depends on when and how a run ended.
func (p *plan) runEnded(now reading, failures int) {
	switch {
	case p.Backoff > 0 && failures > 0:
		wait := p.interval
		for ; failures > 1 && 0 < wait && wait < p.Backoff; failures-- {
			wait += min(wait, p.Backoff-wait)
		}
		p.anchor, p.retry = now.moment(), true
		p.moveTo(p.anchor.add(wait))
	case p.Kind == FixedDelay || !p.hasSlots() || p.retry: // the last after a success out of turn
		p.restart(now.moment(), now)
	}
}

func (p *plan) setInterval(d time.Duration, now reading) {
	p.interval = d
	if (p.Kind == FixedRate || p.Kind == FixedDelay) && !p.anchor.t.IsZero() {
		p.restart(p.anchor, now)
		if now.since(p.slot) > 0 {
			p.moveTo(now.moment()) // the shorter interval has missed nothing
		}
	}
}

// expired reports whether no further run can start strictly before the
// deadline. One that was due in time may start up to slack after it.
func (p *plan) expired(now reading, slack time.Duration) bool {
	for _, deadline := range p.deadlines {
		if now.since(deadline) >= slack || !now.wallTime(p.due()).Before(now.wallTime(deadline)) {
			return true
		}
	}
	return false
}

// local returns m as it is reported.
func (p *plan) local(m moment, now reading) time.Time {
	if p.Zone == nil {
		return now.wallTime(m).Local()
	}
	return now.wallTime(m).In(p.Zone)
}

// Preview yields the job's due times if it were added at start, had no jitter
// and met no goal, and its runs succeeded in no time. They may have no end.
func (j *Job) Preview(start time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		exact := j.Schedule
		exact.Jitter = 0
		now := reading{wall: start.Round(0), steady: start.Round(0)}
		p := newPlan(&exact, &j.Rules, j.Progress.Next, now)
		for runs := j.Progress.Runs; j.limit() == 0 || runs < j.limit(); runs++ {
			if p.expired(now, 0) || !yield(p.local(p.slot, now)) {
				return
			}
			p.restart(p.slot, now)
		}
	}
}
