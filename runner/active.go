package runner

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/every/every/queue"
)

// An activeJob is a job that has been added to a runner.
//
// Its runs happen in repeating tasks on the pool. One task, the leader, waits for
// the next due time and starts that run. If runs may overlap it then makes a new
// task the leader; a task whose run has ended becomes the leader if there is
// none, and otherwise ends. Without overlap there is only ever one.
type activeJob struct {
	runner     *Runner
	job        *Job
	command    commandCache
	background background
	processes  sync.WaitGroup // runs and hooks that are alive

	observerMu sync.Mutex // held during a call to observer; taken before mu
	observer   Observer

	mu         sync.Mutex // guards the rest
	plan       plan
	progress   Progress
	lastRun    int    // the number of the run that progress.Exit is from
	rank       uint64 // of every task, among those that are due together
	leader     *jobTask
	running    []*attempt
	retryWaits map[*retryWait]struct{}

	deadlineAlarms []*queue.Task
	overrunAlarm   *queue.Task

	waitingFor  int           // how many jobs of Job.WaitFor are still there
	stopWaiting chan struct{} // while Job.Ready is open, closed to stop waiting for it
	successors  []*activeJob  // the jobs that wait for this one

	runUpTo    int    // runs are made out of turn until there have been this many
	retryAt    moment // after ErrPutOff, no run is claimed before this
	retryDelay time.Duration

	wakePending  bool // wake was called before the first task was on the pool
	paused       bool
	matched      bool // a run has printed a match, and may not have ended yet
	pastDeadline bool

	outcome Outcome // no run starts once it has a reason
	missed  int     // Outcome.Missed
	busy    int     // how many goroutines may still call observer
	ending  bool    // Ended has been called, or is about to be
	ended   bool    // Ended has returned
}

// A jobTask is one of a job's tasks. Task is nil until it is on the pool.
type jobTask struct{ *queue.Task }

// begin puts the job on the pool. It is called with busy at 1.
func (j *activeJob) begin(now reading) {
	defer j.update(func() { j.busy-- })
	for _, other := range j.job.WaitFor {
		j.waitFor(other.active)
	}
	if j.job.Ready != nil {
		j.waitUntilReady()
	}
	if j.runner.cancels(j.job) {
		j.update(func() { j.end(Cancelled) })
	}
	j.update(j.setDeadlineAlarms)
	first := new(jobTask)
	due, err := j.nextStep(first, now)
	if err != nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.leader != first {
		return
	}
	if j.wakePending {
		due = queue.Due{}
	}
	j.submit(first, due)
}

// submit puts t on the pool. It needs mu.
func (j *activeJob) submit(t *jobTask, due queue.Due) {
	task, err := j.runner.pool.Repeat(due, func(ctx context.Context) (queue.Due, error) { return j.step(ctx, t) })
	if err != nil {
		j.abort(err)
		return
	}
	t.Task = task
	t.SetRank(j.rank)
}

// step makes a run if one is due, and returns when t is to be called again.
func (j *activeJob) step(ctx context.Context, t *jobTask) (queue.Due, error) {
	a := j.claim(t)
	defer j.leave()
	defer func() {
		// The pool would only end this task, and leave the job waiting for it.
		if cause := recover(); cause != nil {
			j.update(func() { j.abort(fmt.Errorf("internal error: %v: %s", cause, debug.Stack())) })
		}
	}()
	if a != nil {
		j.perform(ctx, a)
	} else {
		queue.Started(ctx)
	}
	return j.nextStep(t, j.runner.clocks.read())
}

// needsLeader reports whether there is room for a run, and no task is waiting to
// make it. It needs mu.
func (j *activeJob) needsLeader() bool {
	return j.leader == nil && j.outcome.Reason == 0 && !j.countReached() && len(j.running) < max(j.job.Schedule.Overlap, 1)
}

// countReached reports whether the last run has been claimed. It needs mu.
func (j *activeJob) countReached() bool {
	return j.job.limit() > 0 && j.progress.Runs >= j.job.limit()
}

// awaitsRunEnd reports whether the plan's slot means nothing until the run in
// progress has ended. It needs mu.
func (j *activeJob) awaitsRunEnd() bool {
	return j.plan.Kind == FixedDelay && len(j.running) > 0 && !j.running[0].finished
}

// nextStep returns when t is to be called again: never, unless it is the leader.
func (j *activeJob) nextStep(t *jobTask, now reading) (queue.Due, error) {
	j.mu.Lock()
	switch {
	case j.countReached():
		if len(j.running) == 0 {
			j.end(j.job.Rules.unmet(OutOfRuns))
		}
	case j.leader != nil && j.leader != t:
		// The leader may still be trying to start a run that was due in time.
	case j.plan.expired(now, deadlineSlack):
		j.end(j.job.Rules.unmet(OutOfTime))
	case j.needsLeader():
		j.leader = t
	}
	leads, runNow, paused, blocked := j.leader == t, j.runRequested(), j.paused, j.blocked()
	retryAt := j.retryAt
	due := j.plan.due()
	next := j.plan.local(due, now)
	j.wakePending = false
	j.mu.Unlock()

	switch {
	case !leads:
		return queue.Due{}, queue.ErrDone
	case now.since(retryAt) < 0:
		return j.runner.clocks.due(retryAt), nil
	case runNow && !blocked:
		return queue.Due{}, nil
	case paused:
		j.notify(func(o Observer) { o.Waiting(time.Time{}) })
	case now.since(due) < 0:
		j.notify(func(o Observer) { o.Waiting(next) })
	}
	if paused || blocked {
		return queue.Never(), nil
	}
	return j.runner.clocks.due(due), nil
}

// wake makes the leader look at the job again. It needs mu.
func (j *activeJob) wake() {
	j.retryAt = moment{}
	if j.leader != nil && j.leader.Task != nil {
		j.leader.Wake()
	} else {
		j.wakePending = true
	}
}
