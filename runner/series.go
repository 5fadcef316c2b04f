package runner

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/every/every/queue"
)

// A series is a job in progress.
//
// Its runs happen in lanes, each a task on the pool. One lane, the leader,
// waits for the next due time and starts that run. If runs may overlap it then
// makes a new lane the leader; a lane whose run has ended takes the lead if
// nobody has it, and otherwise ends. Without overlap there is only ever one.
type series struct {
	runner  *Runner
	job     *Job
	command launchable

	tell     sync.Mutex // held during a call to observer, and never with mu
	observer Observer

	mu       sync.Mutex // guards the rest
	plan     plan
	progress Progress
	lastRun  int    // the number of the run that progress.Exit is from
	rank     uint64 // of every lane, among tasks that are due together
	leader   *lane
	running  []*attempt
	alarms   []*queue.Task // one for each deadline
	extra    bool          // a run has been asked for out of turn
	paused   bool
	outcome  Outcome // no run starts once it has a reason
	busy     int     // how many goroutines may still call observer
	over     bool    // Ended has been called, or is about to be
}

type lane struct{ task *queue.Task }

// deadlineSlack is how long after the deadline a run that was due before it may
// still start: waking up takes time.
const deadlineSlack = 100 * time.Millisecond

// begin puts the series on the pool. It starts with busy at 1.
func (s *series) begin(now reading) {
	defer s.change(func() { s.busy-- })
	first := new(lane)
	due, err := s.await(first, now)
	if err != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leader == first {
		s.setAlarms()
		if s.extra {
			due = queue.Due{}
		}
		s.open(first, due)
	}
}

// open needs mu.
func (s *series) open(l *lane, due queue.Due) {
	var err error
	l.task, err = s.runner.pool.Repeat(due, func(ctx context.Context) (queue.Due, error) { return s.step(ctx, l) })
	if s.abort(err); err == nil {
		l.task.SetRank(s.rank)
	}
}

// setAlarms needs mu.
func (s *series) setAlarms() {
	for _, deadline := range s.plan.deadlines {
		if !s.job.Rules.HasGoal() {
			deadline = deadline.add(deadlineSlack)
		}
		alarm, err := s.runner.alarm(deadline, s.expire)
		if err != nil {
			s.abort(err)
			return
		}
		s.alarms = append(s.alarms, alarm)
	}
}

func (s *series) expire() {
	s.change(func() {
		s.end(s.job.Rules.unmet(OutOfTime))
		if s.job.Rules.HasGoal() && !s.outcome.Reason.decisive() {
			s.stopRuns(syscall.SIGTERM, nil)
		}
	})
}

// step is a lane's task: it makes a run if one is due, and returns when to be
// called again.
func (s *series) step(ctx context.Context, l *lane) (queue.Due, error) {
	a := s.claim(l)
	defer s.leave()
	defer func() {
		// The pool would only end this lane, and leave the job waiting for it.
		if cause := recover(); cause != nil {
			s.change(func() { s.abort(fmt.Errorf("internal error: %v: %s", cause, debug.Stack())) })
		}
	}()
	if a != nil {
		s.perform(ctx, a)
		s.release(a)
	} else {
		queue.Started(ctx)
	}
	return s.await(l, s.runner.clocks.read())
}

// claim counts the caller as busy, and returns the run that is due, if any.
func (s *series) claim(l *lane) *attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy++
	if s.runner.cancels(s.job) {
		s.end(Cancelled)
	}
	if s.leader != l {
		return nil
	}
	now := s.runner.clocks.read()
	onTime := !s.paused && s.plan.ready(now)
	if s.plan.expired(now, deadlineSlack) || s.plan.dropped(now) {
		s.end(s.job.Rules.unmet(OutOfTime))
		return nil
	}
	var run Run
	switch {
	case onTime:
		run = s.plan.take(now)
	case s.extra:
		run.Scheduled = s.plan.local(now.moment(), now)
	default:
		return nil
	}
	s.extra = false
	s.progress.Runs++
	s.progress.Next = s.plan.local(s.plan.slot, now)
	run.Number, run.Progress = s.progress.Runs, s.progress
	run.Started = s.plan.local(moment{now.wall, true}, now)
	a := &attempt{Run: run, lane: l, began: now}
	s.running = append(s.running, a)
	return a
}

// handOver gives up the lead once a run has started, so runs start in order.
func (s *series) handOver(ctx context.Context) {
	queue.Started(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leader = nil
	if s.needsLeader() {
		s.leader = new(lane)
		s.open(s.leader, queue.Due{})
	}
}

// needsLeader reports whether there is room for a run, and nobody is waiting to
// make it. It needs mu.
func (s *series) needsLeader() bool {
	return s.leader == nil && s.outcome.Reason == 0 && !s.spent() && len(s.running) < max(s.job.Schedule.Overlap, 1)
}

// settle applies the rules to a finished run, and completes its result.
func (s *series) settle(a *attempt, r *report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	rules := &s.job.Rules
	s.progress.record(r, rules)
	if r.Number > s.lastRun {
		s.lastRun, s.progress.Exit = r.Number, r.Exit
	}
	s.plan.runEnded(r.end, s.progress.Failures)
	s.progress.Next = s.plan.local(s.plan.slot, r.end)
	r.Progress = s.progress

	if s.outcome.Reason.decisive() {
		return
	}
	if reason := rules.judge(r, &s.progress); reason != 0 {
		s.end(reason)
		s.outcome = Outcome{Reason: reason, Status: r.Exit, Run: r.Number, Err: r.fatal}
		s.stopRuns(syscall.SIGTERM, a)
	} else if s.spent() && !r.Stopped && s.job.Schedule.Overlap <= 1 {
		// The job has had all its runs, whatever ended it while the last went on.
		s.outcome.Reason = rules.unmet(OutOfRuns)
	} else if r.Stopped && s.outcome.Reason == Completed {
		s.outcome.Reason = Cancelled // it was past its deadline, but had this run to finish
	}
}

// release makes room for another run.
func (s *series) release(a *attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = slices.DeleteFunc(s.running, func(other *attempt) bool { return other == a })
	if s.leader == nil {
		now := s.runner.clocks.read()
		s.plan.skipOverrun(now)
		if !s.spent() && s.plan.expired(now, 0) {
			s.end(s.job.Rules.unmet(OutOfTime))
		}
	}
}

// await returns when l should be called again: never, unless it is the leader.
func (s *series) await(l *lane, now reading) (queue.Due, error) {
	s.mu.Lock()
	switch {
	case s.spent():
		if len(s.running) == 0 {
			s.end(s.job.Rules.unmet(OutOfRuns))
		}
	case s.plan.expired(now, deadlineSlack):
		s.end(s.job.Rules.unmet(OutOfTime))
	case s.needsLeader():
		s.leader = l
	}
	leads, extra, paused := s.leader == l, s.extra, s.paused
	due := s.plan.due()
	next := s.plan.local(due, now)
	s.mu.Unlock()

	switch {
	case !leads:
		return queue.Due{}, queue.ErrDone
	case extra:
		return queue.Due{}, nil
	case paused:
		s.notify(func(o Observer) { o.Waiting(time.Time{}) })
		return queue.Never(), nil
	case now.since(due) < 0:
		s.notify(func(o Observer) { o.Waiting(next) })
	}
	return s.runner.clocks.due(due), nil
}

// spent reports whether the last run has started. It needs mu.
func (s *series) spent() bool { return s.job.limit() > 0 && s.progress.Runs >= s.job.limit() }

// end lets no further run start. The first reason stands. It needs mu.
func (s *series) end(reason Reason) {
	if s.outcome.Reason == 0 {
		s.outcome.Reason = reason
	}
	if s.leader != nil && s.leader.task != nil {
		s.leader.task.Cancel(false)
	}
	s.leader = nil
}

// abort ends the job with err, unless that is nil. It needs mu.
func (s *series) abort(err error) {
	if err != nil && s.outcome.Reason != Aborted {
		s.end(Aborted)
		s.outcome = Outcome{Reason: Aborted, Err: err}
		s.stopRuns(syscall.SIGTERM, nil)
	}
}

// stopRuns needs mu.
func (s *series) stopRuns(sig syscall.Signal, spare *attempt) {
	for _, a := range s.running {
		if a != spare {
			a.stop(sig)
		}
	}
}

// lanes returns the lanes that are on the pool. It needs mu.
func (s *series) lanes() (lanes []*lane) {
	if s.leader != nil && s.leader.task != nil {
		lanes = append(lanes, s.leader)
	}
	for _, a := range s.running {
		lanes = append(lanes, a.lane)
	}
	return lanes
}

// wake makes the leader look at the series again. It needs mu.
func (s *series) wake() {
	if s.leader != nil && s.leader.task != nil {
		s.leader.task.Wake()
	}
}

// change calls f with mu held, from outside the lanes. It never waits for the
// observer.
func (s *series) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	if s.closes() {
		s.runner.finishLater(s)
	}
}

func (s *series) leave() {
	s.mu.Lock()
	s.busy--
	closes := s.closes()
	s.mu.Unlock()
	if closes {
		s.finish()
	}
}

// closes reports, to one caller only, that nothing is left but to finish. It
// needs mu.
func (s *series) closes() bool {
	if s.over || s.outcome.Reason == 0 || s.busy > 0 {
		return false
	}
	s.over = true
	return true
}

func (s *series) finish() {
	s.mu.Lock()
	outcome := s.outcome.conclude(&s.progress)
	for _, alarm := range s.alarms {
		alarm.Cancel(false)
	}
	s.mu.Unlock()
	s.notify(func(o Observer) { o.Ended(outcome) })
	s.runner.forget(s)
}

// notifyInTurn is notify for a lane whose turn it is to start. If the observer
// is stuck with another run's output, the lane gives its turn to other jobs.
func (s *series) notifyInTurn(ctx context.Context, call func(Observer)) {
	if !s.tell.TryLock() {
		defer time.AfterFunc(turnPatience, func() { queue.Started(ctx) }).Stop()
		s.tell.Lock()
	}
	defer s.tell.Unlock()
	call(s.observer)
}

const turnPatience = 10 * time.Millisecond

func (s *series) notify(call func(Observer)) {
	s.tell.Lock()
	defer s.tell.Unlock()
	call(s.observer)
}
