package runner

import (
	"errors"
	"fmt"
	"io"
	"syscall"
	"time"
)

// An Observer is told what happens to a job. The calls for one job are made one
// at a time and none is dropped, so a call that blocks holds up that job.
type Observer interface {
	// Waiting says that the next run is due at a time to come, or, with the
	// zero time, that the job is paused.
	Waiting(next time.Time)
	// Starting is called just before a run, and says where its output goes. After
	// an error the run does not happen; any but [ErrPutOff] aborts the job.
	Starting(Run) (Output, error)
	// Finished is called once a run's output has all been written, before its
	// hooks. An error aborts the job.
	Finished(Result) error
	// Notice reports trouble that does not end the job, such as a failed hook.
	Notice(error)
	// Ended is the last call.
	Ended(Outcome)
}

// ErrPutOff is for [Observer.Starting] to return when a run cannot happen yet. The
// run keeps its number and its due time, and Starting is called again after a
// back-off, or as soon as the job is resumed or asked to run.
var ErrPutOff = errors.New("the run is put off")

// A Run is one start of a job's command.
type Run struct {
	// Number counts from 1.
	Number int
	// Scheduled is the due time, before any jitter.
	Scheduled time.Time
	// Started is when the run began. If it was put off, its [Result] has a later
	// time than [Observer.Starting] was given.
	Started time.Time
	// Late is how long after its due time, jitter included, the run started.
	Late time.Duration
	// Missed is how many due times since the run before got no run.
	Missed int
	// Progress includes this run: its start or, in a [Result], its end.
	Progress Progress
}

// Output is where a run's bytes go. A nil writer discards them. An [os.File]
// is given to the process itself, unless the job has to read along. Errors are
// the writer's to deal with: the run's output is drained regardless.
type Output struct {
	Stdout, Stderr io.Writer
	// Merge says that Stdout and Stderr are one place, so that a single pipe
	// may serve both and keep their order.
	Merge bool
	// Hooks takes both streams of the run's hooks.
	Hooks io.Writer
	// Background, if not nil, takes what the run's background processes write to a
	// pipe or pseudo-terminal of ours after the run has ended, until the job's next
	// run starts or the job ends. That is neither compared nor held. Its Write must
	// not block.
	Background io.Writer
	// Cols and Rows size the pseudo-terminal, if any. The default is 80 by 24.
	Cols, Rows int
	// Env holds further NAME=value settings for this run.
	Env []string

	// Started, if set, is given the process id of the run, and then of each of its
	// hooks, once it has started. That is the id of its group too. The call may
	// come during one to the observer.
	Started func(pid int)
	// Done, if set, is called when the run and its hooks are over, and no longer
	// count in [State.Running]. It takes its turn with the calls to the observer.
	Done func()
}

func (o *Output) started(p process) {
	if o.Started != nil {
		o.Started(p.Pid())
	}
}

// A Result is a finished run.
type Result struct {
	Run
	Duration time.Duration
	// Exit is the status as a shell gives it, or [StatusTimeout].
	Exit int
	// Signal is the signal that the run died of, unless we sent it.
	Signal syscall.Signal
	// Err says why the command could not be started, if so.
	Err      error
	TimedOut bool
	// Stopped reports that the run was cut short by a signal, a deadline or a
	// goal. Such a run is neither a success nor a failure, and has no hooks.
	Stopped bool
	// NeverStarted reports that the job ended while the run was put off for want
	// of processes, files or memory. It is Stopped too, and does not count as a
	// run: Progress leaves it out.
	NeverStarted bool
	// Changed reports that the output differs from the run before, if the job
	// compares output. The first run is no change.
	Changed bool
	// Stdout and Stderr are the output, as far as [Job.Hold] keeps it.
	Stdout, Stderr Held
}

// Failed reports whether the run ended by itself or timed out, with a status
// other than zero.
func (r *Result) Failed() bool { return r.Exit != 0 && !r.Stopped }

func (r *Result) succeeded() bool { return r.Exit == 0 && !r.Stopped }

// An OverrunError says that a run is still going at the job's next due time, and
// leaves no room for another. There is at most one for each run.
type OverrunError struct {
	Run int
}

func (e *OverrunError) Error() string {
	return fmt.Sprintf("run %d is still going, and the next is due", e.Run)
}

// Statuses that mean what they do to timeout(1).
const (
	StatusTimeout   = 124
	StatusError     = 125
	StatusCannotRun = 126
	StatusNotFound  = 127
)

// An Outcome is how a job ended.
type Outcome struct {
	Reason Reason
	// Status is the job's exit status.
	Status int
	// Run is the number of the run that decided it, or else of the last run; 0
	// if there was none.
	Run int
	// Err is the cause of [Aborted].
	Err error
	// Missed is how many due times got no run and are in no [Run.Missed].
	Missed int
}

// A Reason is why a job ended. Each comment begins with the [Outcome.Status].
type Reason int

const (
	// Completed (the last run's): the schedule ran out, and there was no goal.
	Completed Reason = iota + 1
	// NeverRan (124): the schedule ran out before any run, and there was no goal.
	NeverRan
	// GoalMet (0): a run met a goal.
	GoalMet
	// RunFailed (that run's): a failure ended the job, by [Rules.UntilFailure],
	// [Rules.StopOn] or [Rules.RetryOn].
	RunFailed
	// OutOfRuns (the last run's if not zero, else 1): the count came before a goal.
	OutOfRuns
	// OutOfTime (124): the deadline came before a goal.
	OutOfTime
	// Cancelled (125): the job was cancelled before any of these.
	Cancelled
	// Aborted (125): the observer failed, the working directory has gone, or
	// [Job.StartTimeout] passed.
	Aborted
)

// decisive reports whether the reason stands whatever the runs in progress do.
func (r Reason) decisive() bool { return r == GoalMet || r == RunFailed || r == Aborted }

type noObserver struct{}

func (noObserver) Waiting(time.Time)            {}
func (noObserver) Starting(Run) (Output, error) { return Output{}, nil }
func (noObserver) Finished(Result) error        { return nil }
func (noObserver) Notice(error)                 {}
func (noObserver) Ended(Outcome)                {}
