// Package runner runs commands on a schedule. A [Job] says what to run, when,
// and when to stop; a [Runner] holds any number of them on one [queue.Pool],
// and tells each job's [Observer] what happens.
//
// Each run has a process group of its own, and stopping a run stops the group.
package runner

import (
	"errors"
	"os"
	"regexp"
	"time"
)

// A Job is a command, its schedule and the rules that end it. It must not be
// changed once it has been added to a [Runner].
type Job struct {
	Command  Command
	Schedule Schedule
	Rules    Rules

	// Timeout, if positive, stops a run or a hook that takes longer.
	Timeout time.Duration
	// Grace is the time between asking a run to stop and killing it.
	Grace time.Duration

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
	// OnChange and OnFailure are shell lines to run after such a run. They read
	// its held stdout.
	OnChange, OnFailure string

	// Progress is zero for a new job. One taken from a [Run] or a [Result]
	// carries on from there.
	Progress Progress
	// Observer may be nil.
	Observer Observer
}

// Terminal is a run's access to our controlling terminal.
type Terminal uint8

const (
	// TerminalOnRequest lends it to a run that asks, as a password prompt does.
	TerminalOnRequest Terminal = iota
	// TerminalFromStart lends it to each run before its program begins.
	TerminalFromStart
	// TerminalNever gives runs no controlling terminal, so prompts fail at once.
	TerminalNever
)

// A Schedule says when runs are due. The zero value is a single run, at once.
type Schedule struct {
	Kind    Kind
	CatchUp CatchUp
	// Interval is the period or the delay, and the first wait of a backoff.
	Interval time.Duration
	Calendar Calendar
	// At, or else After, sets the first run. With neither it is immediate, or
	// the calendar's next time.
	At    time.Time
	After *time.Duration
	// Zone is the zone of the times that are reported; nil means local time.
	Zone *time.Location

	// Overlap is how many runs may be in progress at once; 0 means 1.
	Overlap int
	// Jitter puts each run off by a random time up to this.
	Jitter time.Duration
	// Backoff, if positive, makes the wait after a failed run Interval, doubling
	// with each further failure up to Backoff.
	Backoff time.Duration
}

// Kind is how one run follows another.
type Kind uint8

const (
	// Once is a single run.
	Once Kind = iota
	// FixedRate makes run n due n intervals after the first, in elapsed time.
	FixedRate
	// FixedDelay makes each run due an interval after the last one ended.
	FixedDelay
	// OnCalendar follows a [Calendar], by the wall clock.
	OnCalendar
)

// A Calendar is an endless set of wall-clock times.
type Calendar interface {
	// Next returns the first time strictly after the given one.
	Next(after time.Time) time.Time
}

// CatchUp is what happens to due times that passed during a slow run, a stop or
// a suspend.
type CatchUp uint8

const (
	// CatchUpOnce makes one run at once for all of them.
	CatchUpOnce CatchUp = iota
	// CatchUpNone waits for the next. A single run over a minute late is dropped.
	CatchUpNone
	// CatchUpAll makes up each one.
	CatchUpAll
)

// Rules end a job. With the zero value it goes on until it is cancelled.
//
// UntilSuccess, UntilMatch, UntilChange and UntilStable are goals. With a goal,
// the deadline stops a run in progress. On one run the order of precedence is
// failure, goal, count, deadline.
type Rules struct {
	// Count, if positive, is the most runs there will be.
	Count int
	// For, from when the job is added, and Until are deadlines.
	For   *time.Duration
	Until time.Time

	UntilFailure bool
	UntilSuccess bool
	// UntilChange is met by a successful run whose stdout differs from the first.
	UntilChange bool
	// CompareAll makes comparisons cover stderr too, and count failed runs.
	CompareAll bool
	// UntilStable is met by that many successful runs in a row that each repeat
	// the stdout of the run before.
	UntilStable int
	// UntilMatch is tried on each line of both streams. A match stops the run.
	UntilMatch *regexp.Regexp

	// Ignore matches text to leave out of each line before it is compared.
	Ignore []*regexp.Regexp
}

// HasGoal reports whether the job waits for something, and fails without it.
func (r *Rules) HasGoal() bool {
	return r.UntilSuccess || r.UntilMatch != nil || r.UntilChange || r.UntilStable > 0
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
	case s.Overlap > 1 && (s.Kind == FixedDelay || s.Backoff > 0):
		return errors.New("runner: runs that wait for the last one's end cannot overlap")
	}
	return nil
}
