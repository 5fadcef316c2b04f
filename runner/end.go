package runner

import "syscall"

// end lets no further run start. The first reason stands. It needs mu.
func (j *activeJob) end(reason Reason) {
	if j.outcome.Reason == 0 {
		j.outcome.Reason = reason
		j.closePlan(reason)
	}
	if j.leader != nil && j.leader.Task != nil {
		j.leader.Cancel(false)
	}
	j.leader = nil
	j.checkRetryWaits()
}

// closePlan counts the slots that have passed and will now get no run. Those that
// pass during a job's last run were never owed one. It needs mu.
func (j *activeJob) closePlan(reason Reason) {
	j.missed = j.plan.missed
	lastRun := j.countReached() || reason.decisive() || j.matched
	if !lastRun && !j.awaitsRunEnd() {
		j.missed = j.plan.missedBy(j.runner.clocks.read())
	}
}

// matchFound ends the job. The reason is settled when the run that matched has
// ended. It needs mu.
func (j *activeJob) matchFound() {
	j.matched = true
	j.end(Cancelled)
}

// abort ends the job with err, unless that is nil. It needs mu.
func (j *activeJob) abort(err error) {
	if err != nil && j.outcome.Reason != Aborted {
		j.end(Aborted)
		j.outcome = Outcome{Reason: Aborted, Err: err}
		j.stopRuns(syscall.SIGTERM, nil)
	}
}

// stopRuns needs mu.
func (j *activeJob) stopRuns(sig syscall.Signal, except *attempt) {
	for _, a := range j.running {
		if a != except {
			a.stop(sig)
		}
	}
	j.checkRetryWaits()
}

// update calls f with mu held, and has the job finished if nothing else is left
// to do. It never waits for the observer.
func (j *activeJob) update(f func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	f()
	if j.claimFinish() {
		j.runner.finishAsync(j)
	}
}

// leave counts the caller as no longer busy, and finishes the job if nothing else
// is left to do.
func (j *activeJob) leave() {
	j.mu.Lock()
	j.busy--
	last := j.claimFinish()
	j.mu.Unlock()
	if last {
		j.finish()
	}
}

// claimFinish reports, to one caller only, that it must call finish. It needs mu.
func (j *activeJob) claimFinish() bool {
	if j.ending || j.outcome.Reason == 0 || j.busy > 0 {
		return false
	}
	j.ending = true
	return true
}

// finish makes the observer's last call, and removes the job from the runner.
func (j *activeJob) finish() {
	j.mu.Lock()
	outcome := j.outcome.conclude(&j.progress)
	outcome.Missed = j.missed
	j.mu.Unlock()

	j.background.stop()
	j.notify(func(o Observer) { o.Ended(outcome) })

	j.mu.Lock()
	j.ended = true
	j.cancelAlarms()
	if j.stopWaiting != nil {
		close(j.stopWaiting)
	}
	j.mu.Unlock()
	j.releaseSuccessors()
	j.runner.forget(j)
}
