package runner

import (
	"context"
	"slices"
	"syscall"

	"github.com/every/every/queue"
)

// The methods in this file keep the job's state as one run is claimed, started,
// recorded and released.

// claim counts the caller as busy, and returns the run that is due, if any.
func (j *activeJob) claim(t *jobTask) *attempt {
	cancelled := j.runner.cancels(j.job)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.busy++
	if cancelled {
		j.end(Cancelled)
	}
	now := j.runner.clocks.read()
	if j.leader != t || j.blocked() || now.since(j.retryAt) < 0 {
		return nil
	}
	onTime := !j.paused && !j.plan.expired(now, deadlineSlack) && j.plan.ready(now)
	if j.plan.expired(now, deadlineSlack) || onTime && j.plan.dropped(now) {
		j.end(j.job.Rules.unmet(OutOfTime))
		return nil
	}
	a := &attempt{task: t, began: now, planBefore: j.plan}
	switch {
	case onTime:
		a.Run = j.plan.take(now)
	case j.runRequested():
		a.Scheduled = j.plan.local(now.moment(), now)
	default:
		return nil
	}
	j.progress.Runs++
	j.progress.Next = j.plan.local(j.plan.slot, now)
	a.Number, a.Progress = j.progress.Runs, j.progress
	a.Started = j.plan.local(moment{now.wall, true}, now)
	j.running = append(j.running, a)
	return a
}

// runRequested reports whether a run has been asked for out of turn. It needs mu.
func (j *activeJob) runRequested() bool { return j.progress.Runs < j.runUpTo }

// withdraw takes back a run that did not happen, and gives the plan its slot
// again. It is the newest run, since the leader claims no other until it has
// started. withdraw needs mu.
func (j *activeJob) withdraw(a *attempt) {
	a.planBefore.interval = j.plan.interval
	j.plan = a.planBefore
	j.progress.Runs--
	j.progress.Next = j.plan.local(j.plan.slot, a.began)
	j.removeAttempt(a)
}

// removeAttempt needs mu.
func (j *activeJob) removeAttempt(a *attempt) {
	j.running = slices.DeleteFunc(j.running, func(other *attempt) bool { return other == a })
}

// started lets the next run be claimed, by this job or another.
func (j *activeJob) started(ctx context.Context) {
	queue.Started(ctx)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.leader = nil
	if j.needsLeader() {
		j.leader = new(jobTask)
		j.submit(j.leader, queue.Due{})
	} else if j.job.ReportOverrun {
		j.setOverrunAlarm()
	}
}

func (j *activeJob) failures() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress.Failures
}

// record applies the rules to a finished run, and completes its result.
func (j *activeJob) record(a *attempt, r *report) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if r.NeverStarted {
		j.withdraw(a)
		j.abort(r.fatal)
		r.Progress = j.progress
		return
	}
	a.finished = true
	rules := &j.job.Rules
	j.progress.record(r, rules)
	if r.Number > j.lastRun {
		j.lastRun, j.progress.Exit = r.Number, r.Exit
	}
	j.plan.runEnded(r.end, j.progress.Failures)
	j.progress.Next = j.plan.local(j.plan.slot, r.end)
	r.Progress = j.progress

	if j.outcome.Reason.decisive() {
		return
	}
	reason := rules.judge(r, &j.progress)
	switch {
	case reason != 0:
		j.end(reason)
		j.outcome = Outcome{Reason: reason, Status: r.Exit, Run: r.Number, Err: r.fatal}
		j.stopRuns(syscall.SIGTERM, a)
	case j.countReached() && !r.Stopped && j.job.Schedule.Overlap <= 1:
		// The job has had all its runs, whatever ended it while the last went on.
		j.outcome.Reason = rules.unmet(OutOfRuns)
	case r.Stopped && j.outcome.Reason == Completed:
		j.outcome.Reason = Cancelled // it was past its deadline, but had this run to finish
	}
}

// release makes room for another run.
func (j *activeJob) release(a *attempt) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.removeAttempt(a)
	j.cancelOverrunAlarm()
	if j.leader != nil || j.outcome.Reason != 0 || j.countReached() {
		return
	}
	now := j.runner.clocks.read()
	j.plan.afterRun(now)
	if j.plan.expired(now, 0) {
		j.end(j.job.Rules.unmet(OutOfTime))
	}
}
