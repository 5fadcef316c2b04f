package runner

import (
	"math"
	"slices"
	"syscall"
	"time"
)

// A Handle controls one job. Its methods return at once, and change nothing once
// the job has ended. They may be called from an [Observer].
type Handle struct{ active *activeJob }

// Job returns the job as it was added.
func (h *Handle) Job() *Job { return h.active.job }

// Running reports whether a run, or one of its hooks, is in progress.
func (h *Handle) Running() bool {
	h.active.mu.Lock()
	defer h.active.mu.Unlock()
	return len(h.active.running) > 0
}

// State is a job at one instant. It counts a run from the call of
// [Observer.Starting] on, unless that fails or the run never starts.
type State struct {
	// Progress is what a later process needs to carry on from here.
	Progress Progress
	// Next is when the next run is due, jitter included. It is zero if the job is
	// paused, will have no further run, or must first see a run end.
	Next time.Time
	// Running is how many runs are in progress or in their hooks.
	Running int
	Paused  bool
	// Outcome is how the job will end, once no run can change that. Until then its
	// Reason is 0, and so it is for a job that is cancelled. Its Missed is not set.
	Outcome Outcome
}

// State returns the job's state now. Where runs overlap, that may be ahead of the
// Progress in a [Run] or a [Result].
func (h *Handle) State() State {
	j := h.active
	j.mu.Lock()
	defer j.mu.Unlock()
	now := j.runner.clocks.read()
	state := State{Progress: j.progress, Paused: j.paused}
	state.Progress.Next = j.plan.local(j.plan.slot, now)
	if j.nextIsKnown(now) {
		state.Next = j.plan.local(j.plan.due(), now)
	}
	if j.outcomeIsSettled() {
		state.Outcome = j.outcome.conclude(&j.progress)
	}
	for _, a := range j.running {
		if a.announced {
			state.Running++
			continue
		}
		state.Progress.Runs--
		state.Progress.Next = j.plan.local(a.planBefore.slot, now)
		if j.outcome.Reason == 0 && !j.paused {
			state.Next = j.plan.local(a.planBefore.due(), now)
		}
	}
	return state
}

// outcomeIsSettled reports whether the job's rules have ended it, and no run is
// left that could give them another reason. It needs mu.
func (j *activeJob) outcomeIsSettled() bool {
	reason := j.outcome.Reason
	if reason == 0 || reason == Cancelled {
		return false
	}
	return reason.decisive() || !slices.ContainsFunc(j.running, func(a *attempt) bool { return !a.finished })
}

// nextIsKnown reports whether the plan's due time will have a run. It needs mu.
func (j *activeJob) nextIsKnown(now reading) bool {
	if j.paused || j.outcome.Reason != 0 || j.countReached() || j.plan.expired(now, deadlineSlack) {
		return false
	}
	return !j.awaitsRunEnd()
}

// Cancel ends the job once the runs in progress and their hooks have finished.
func (h *Handle) Cancel() {
	j := h.active
	j.update(func() { j.end(Cancelled) })
}

// Interrupt cancels the job and sends sig to each run in progress: to its process
// group, and to its descendants outside that. Once the command has gone the rest
// get SIGTERM, and what is alive after [Job.Grace] gets SIGKILL.
func (h *Handle) Interrupt(sig syscall.Signal) {
	j := h.active
	j.update(func() {
		j.end(Cancelled)
		j.stopRuns(sig, nil)
	})
}

// RunNow asks for a run as soon as there is room for one, even during a pause. It
// counts like any other, but does not move a fixed rate or a calendar.
func (h *Handle) RunNow() { h.RunNumber(math.MaxInt) }

// RunNumber is RunNow, but does nothing if run n has already started. A caller
// that has seen n-1 runs thus cannot double one that starts meanwhile.
func (h *Handle) RunNumber(n int) {
	h.reschedule(func(j *activeJob) { j.runUpTo = max(j.runUpTo, min(n, j.progress.Runs+1)) })
}

// Pause holds back due runs, or lets them go on, by the schedule's [CatchUp].
// Deadlines pass regardless.
func (h *Handle) Pause(paused bool) { h.reschedule(func(j *activeJob) { j.paused = paused }) }

// Resume ends a pause, if there is one. Unlike Pause(false), it gives up the due
// times that have passed, but makes an overdue single run at once.
func (h *Handle) Resume() {
	h.reschedule(func(j *activeJob) {
		if j.paused && !j.awaitsRunEnd() {
			j.plan.resume(j.runner.clocks.read())
		}
		j.paused = false
	})
}

// SetInterval changes a fixed rate or delay, starting with the wait in progress.
func (h *Handle) SetInterval(d time.Duration) {
	h.reschedule(func(j *activeJob) { j.plan.setInterval(max(d, 0), j.runner.clocks.read()) })
}

// SetRank sets the job's place among jobs that are due together: lower goes
// first. Until then, ranks count from 1 in the order that jobs were added.
func (h *Handle) SetRank(rank uint64) {
	j := h.active
	j.update(func() {
		j.rank = rank
		if j.leader != nil && j.leader.Task != nil {
			j.leader.SetRank(rank)
		}
		for _, a := range j.running {
			a.task.SetRank(rank)
		}
	})
}

// reschedule makes a change that may move the next run.
func (h *Handle) reschedule(change func(*activeJob)) {
	j := h.active
	j.update(func() {
		change(j)
		j.wake()
	})
}
