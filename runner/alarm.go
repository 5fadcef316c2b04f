package runner

import (
	"context"
	"syscall"
	"time"

	"github.com/every/every/queue"
)

// alarm calls f at the given moment, even if every worker is busy. f must not
// block.
func (r *Runner) alarm(at moment, f func()) (*queue.Task, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.alarms == nil {
		pool, err := queue.New(queue.Config{Workers: 1, Clock: r.clocks.source})
		if err != nil {
			return nil, err
		}
		r.alarms = pool
	}
	return r.alarms.Repeat(r.clocks.due(at), func(context.Context) (queue.Due, error) {
		f()
		return queue.Due{}, queue.ErrDone
	})
}

// deadlineSlack is how long after the deadline a run that was due before it may
// still start: waking up takes time.
const deadlineSlack = 100 * time.Millisecond

// setDeadlineAlarms needs mu.
func (j *activeJob) setDeadlineAlarms() {
	for _, deadline := range j.plan.deadlines {
		if !j.job.Rules.HasGoal() {
			deadline = deadline.add(deadlineSlack)
		}
		alarm, err := j.runner.alarm(deadline, func() { j.update(j.expire) })
		if err != nil {
			j.abort(err)
			return
		}
		j.deadlineAlarms = append(j.deadlineAlarms, alarm)
	}
}

// expire ends the job at its deadline. It needs mu.
func (j *activeJob) expire() {
	if j.pastDeadline {
		return
	}
	j.pastDeadline = true
	j.end(j.job.Rules.unmet(OutOfTime))
	if !j.job.Rules.HasGoal() || j.outcome.Reason.decisive() {
		return
	}
	j.stopRuns(syscall.SIGTERM, nil)
	if j.job.Expired != nil && !j.matched {
		go func() {
			j.processes.Wait()
			j.job.Expired()
		}()
	}
}

// setOverrunAlarm is called when the job has no room for another run. It needs mu.
func (j *activeJob) setOverrunAlarm() {
	if !j.plan.hasSlots() || j.plan.Kind == FixedDelay || j.countReached() {
		return
	}
	now := j.runner.clocks.read()
	ahead := j.plan
	ahead.skipPast(now) // a run that makes up for one slot has not held up the others
	if ahead.expired(now, 0) {
		return
	}
	alarm, err := j.runner.alarm(ahead.due(), func() { j.update(j.reportOverrun) })
	j.abort(err)
	j.overrunAlarm = alarm
}

// reportOverrun names the oldest run in progress, unless it has been named
// before. It needs mu.
func (j *activeJob) reportOverrun() {
	if j.leader != nil || j.paused || j.outcome.Reason != 0 {
		return
	}
	for _, a := range j.running {
		if a.finished {
			continue
		}
		if !a.overran {
			a.overran = true
			j.noticeLocked(&OverrunError{a.Number})
		}
		return
	}
}

// cancelOverrunAlarm needs mu.
func (j *activeJob) cancelOverrunAlarm() {
	if j.overrunAlarm != nil {
		j.overrunAlarm.Cancel(false)
		j.overrunAlarm = nil
	}
}

// cancelAlarms needs mu.
func (j *activeJob) cancelAlarms() {
	j.cancelOverrunAlarm()
	for _, alarm := range j.deadlineAlarms {
		alarm.Cancel(false)
	}
}
