// Package runner runs commands on a schedule. A [Job] says what to run, when,
// and when to stop; a [Runner] holds any number of them on one [queue.Pool],
// and tells each job's [Observer] what happens.
//
// Each run has a process group of its own, and stopping a run stops the group
// and all the run's descendants. Its environment has EVERY_RUN, EVERY_SCHEDULED
// and EVERY_FAILURES. A hook's also has EVERY_EXIT, EVERY_DURATION_MS and
// EVERY_STDERR.
package runner

import (
	"errors"
	"os"
	"slices"
	"time"
)

// A Job is a command, its schedule and the rules that end it. It must not be
// changed once it has been added to a [Runner].
type Job struct {
	// Name and ID reach runs and hooks as EVERY_JOB and EVERY_ID. A zero value
	// leaves its variable unset, even if we inherited it.
	Name string
	ID   int

	Command  Command
	Schedule Schedule
	Rules    Rules

	// Timeout, if positive, stops a run or a hook that takes longer.
	Timeout time.Duration
	// Grace is the time between asking a run to stop and killing it.
	Grace time.Duration
	// StartTimeout, if positive, limits how long a run or a hook is put off for
	// want of processes, files or memory. For a run, the job is then [Aborted].
	StartTimeout time.Duration

	// Input, if not nil, is what each run reads. Otherwise it reads Stdin, or
	// the null device if that is nil too.
	Input []byte
	Stdin *os.File
	// Terminal says whether a run may use our controlling terminal.
	Terminal Terminal
	// PTY sends both output streams through one pseudo-terminal, to
	// [Output.Stdout], and turns pagers off.
	PTY bool

	// Compare asks for [Result.Changed] even if no rule or hook needs it.
	Compare bool
	// Hold is how many bytes of a run's output are kept for its [Result] and
	// its hooks.
	Hold int64
	// The hooks are shell lines to run, in this order, after a run that failed,
	// succeeded, succeeded after a failure, or changed. They read its held
	// stdout, and find its held stderr in the file that EVERY_STDERR names.
	OnFailure, OnSuccess, OnRecover, OnChange string

	// Paused starts the job as if by [Handle.Pause].
	Paused bool
	// WaitFor holds back every run until these jobs have ended, and so have the
	// jobs that they were waiting for. Deadlines pass regardless.
	WaitFor []*Handle
	// Ready, if not nil, holds back every run in the same way until it is closed.
	Ready <-chan struct{}

	// Progress is zero for a new job. One taken from a [Run] or a [Result]
	// carries on from there.
	Progress Progress
	// Observer may be nil.
	Observer Observer
	// ReportOverrun asks for an [*OverrunError] as a notice.
	ReportOverrun bool
	// Added, if set, is given the job's handle before the observer's first call.
	Added func(*Handle)
	// Expired, if set, is called when the deadline has passed with a goal unmet,
	// and the job's processes are dead. It does not wait for the observer or the
	// output's writers, so it may come during or just after [Observer.Ended], and
	// need not come once that has returned.
	Expired func()
}

// Progress is how far a job has got. It holds all that a later process needs to
// carry on.
type Progress struct {
	// Runs is how many runs have started.
	Runs int
	// Exit is the status of the highest-numbered run that has finished.
	Exit int
	// Next is when the next run is due.
	Next time.Time
	// Failures and Repeats count the latest runs in a row that failed, and that
	// repeated the output of the run before.
	Failures, Repeats int
	// FirstOutput and LastOutput are digests; 0 means none yet.
	FirstOutput, LastOutput uint64
}

// limit returns how many runs the job may have, or 0 for any number.
func (j *Job) limit() int {
	if j.Schedule.Kind == Once {
		return 1
	}
	return j.Rules.Count
}

func (j *Job) compares() bool {
	return j.Compare || j.OnChange != "" || j.Rules.UntilChange || j.Rules.UntilStable > 0
}

func (j *Job) validate() error {
	s := &j.Schedule
	switch {
	case len(j.Command.Words) == 0:
		return errors.New("runner: a job has no command")
	case s.Kind == OnCalendar && s.Calendar == nil:
		return errors.New("runner: a calendar job has no calendar")
	case min(s.Interval, s.Jitter, s.Backoff) < 0 || j.Rules.Count < 0:
		return errors.New("runner: a job has a negative interval, jitter, backoff or count")
	case slices.Contains(j.WaitFor, nil):
		return errors.New("runner: a job waits for a nil handle")
	case s.Overlap > 1 && (s.Kind == FixedDelay || s.Backoff > 0):
		return errors.New("runner: runs that wait for the last one's end cannot overlap")
	}
	return nil
}
