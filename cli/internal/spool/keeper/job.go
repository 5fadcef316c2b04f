package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// A job is the observer that keeps one record and its log.
//
// The end of a run is recorded together with what follows from it: a wait, the
// next run or the end of the job. Until then, as during a hook, it is running.
type job struct {
	keeper *keeper
	id     int
	handle *runner.Handle // belongs to the keeper's goroutine

	job        *runner.Job
	printer    *output.Printer
	console    *output.Console
	log, notes *spool.Log // one and the same, unless the log is JSON
	env        []string   // nil until the first run: jobs that wait cost little
	mail       *spool.Mail

	progress runner.Progress
	due      time.Time // as recorded
	running  int       // runs in progress
	unsaved  bool      // the record is behind progress
	stopped  bool      // the latest run was cut short
	startErr error     // why the latest run's program could not be started
}

// Reasons for which a run does not start, though its job has not failed.
var (
	errCancelled = errors.New("the job has been cancelled")
	errPutOff    = errors.New("the run is put off")
)

// takeUp puts the job on the pool, or else settles its record.
func (j *job) takeUp(r *spool.Record) {
	k := j.keeper
	if r.State == spool.Running {
		j.conclude(true, (*spool.Record).Recover)
		return
	}
	request, err := k.spool.Definition(r)
	if err == nil {
		built := request.Job()
		built.Terminal, built.Progress = runner.TerminalNever, runner.Progress(r.Progress)
		j.job, j.mail, j.progress, j.due = built, r.Mail, built.Progress, r.Due
		j.log = k.spool.Log(j.id, spool.Output, request.Format.JSON)
		if j.notes = j.log; request.Format.JSON {
			j.notes = k.spool.Log(j.id, spool.Notes, false)
		}
		j.console = output.NewConsole(j.log, j.notes)
		color, _ := request.Settings.Given("color")
		j.console.SetColor(color.Value)
		j.printer = output.NewPrinter(j.console, request.Format, built)
		built.Observer, built.Command.LoadEnv = j, func() []string { return j.env }
		var handles []*runner.Handle
		if handles, err = k.runner.Add(built); err == nil {
			j.handle = handles[0]
			return
		}
	}
	j.conclude(false, func(r *spool.Record) { r.Finish(spool.Failed, runner.StatusError, err.Error()) })
}

// Waiting records that the runs so far are over, and when the next is due.
func (j *job) Waiting(next time.Time) {
	if j.unsaved || !next.Equal(j.due) {
		j.due = next
		j.save()
	}
}

// save may fail: the record then says that a run is still on, which is safe.
func (j *job) save() {
	lost := j.restLogs()
	_, err := j.keeper.spool.Update(j.id, func(r *spool.Record) error {
		if r.Finished() {
			return nil
		}
		r.Progress, r.Due, r.LogError = spool.Progress(j.progress), j.due, cmp.Or(lost, r.LogError)
		if j.running == 0 && !r.Cancelling && !r.Spent() {
			r.State = spool.Pending
		}
		return nil
	})
	j.unsaved = err != nil
}

// restLogs returns why output has been lost, if any has.
func (j *job) restLogs() spool.Text {
	if err := cmp.Or(j.log.Rest(), j.notes.Rest()); err != nil {
		return spool.Text(err.Error())
	}
	return ""
}

// Starting lets a run happen only once its start is on disk.
func (j *job) Starting(run runner.Run) (runner.Output, error) {
	k := j.keeper
	if !k.beginRun() {
		return runner.Output{}, errPutOff
	}
	var refusal error
	r, err := k.spool.Update(j.id, func(r *spool.Record) error {
		if refusal = j.prepare(r, run); refusal != nil {
			return refusal
		}
		r.State, r.Progress, r.Started, r.Due = spool.Running, spool.Progress(run.Progress), run.Started, run.Progress.Next
		pastDeadline := !r.Deadline.IsZero() && !r.Due.Before(r.Deadline)
		if r.Spent() || pastDeadline || j.job.Schedule.Kind == runner.FixedDelay {
			r.Due = time.Time{}
		}
		return nil
	})
	if err != nil {
		k.endRun()
		return runner.Output{}, cmp.Or(refusal, errPutOff)
	}
	j.progress, j.due, j.unsaved = run.Progress, r.Due, false
	j.running++
	return j.printer.Starting(run)
}

// prepare returns why the run must not start, if there is a reason.
func (j *job) prepare(r *spool.Record, run runner.Run) (err error) {
	switch {
	case r.Finished(), r.Cancelling:
		return errCancelled
	case r.Progress.Runs >= run.Number:
		return fmt.Errorf("run %d has been started by another keeper", run.Number)
	case j.env == nil:
		j.env, err = j.keeper.spool.Environ(r)
	}
	return err
}

// Finished logs a run.
func (j *job) Finished(result runner.Result) error {
	defer j.keeper.endRun()
	j.running--
	// Where runs overlap, the result may count more or fewer starts than we have seen.
	if result.Progress.Runs != j.progress.Runs {
		result.Progress.Runs, result.Progress.Next = j.progress.Runs, j.progress.Next
	}
	j.progress = result.Progress
	j.unsaved, j.stopped, j.startErr = true, result.Stopped, result.Err
	err := j.printer.Finished(result)
	if j.job.Schedule.Overlap > 1 {
		j.save() // the wait for the next run has already begun
	}
	return err
}

// Notice logs trouble.
func (j *job) Notice(err error) { j.printer.Notice(err) }

// Ended records the job's end or, if only our part in it has ended, where the
// next keeper is to go on.
func (j *job) Ended(outcome runner.Outcome) {
	putOff := errors.Is(outcome.Err, errPutOff)
	if putOff || errors.Is(outcome.Err, errCancelled) || outcome.Reason == runner.Cancelled {
		j.interrupted(putOff)
		return
	}
	j.printer.Ended(outcome)
	if j.mail != nil && j.env != nil {
		if err := j.sendMail(); err != nil {
			j.console.Warn(err)
		}
	}
	state, status, reason := spool.Failed, j.printer.Status(outcome), ""
	if err := cmp.Or(j.printer.Explain(outcome), j.startErr); err != nil {
		reason = err.Error()
	}
	switch {
	case status == 0:
		state = spool.Done
	case outcome.Run == 0 && status == runner.StatusTimeout:
		state = spool.Missed
	}
	lost := j.restLogs()
	j.conclude(false, func(r *spool.Record) {
		r.Progress, r.LogError = spool.Progress(j.progress), cmp.Or(lost, r.LogError)
		r.Finish(state, status, reason)
	})
}

// interrupted ends our part in a job that was cancelled, that we are leaving, or
// whose next start could not be recorded.
func (j *job) interrupted(again bool) {
	lost := j.restLogs()
	if !j.unsaved && !again && j.env == nil {
		j.keeper.release(j.id, false) // we never touched it
		return
	}
	settle := func(r *spool.Record) {
		r.Progress, r.LogError = spool.Progress(j.progress), cmp.Or(lost, r.LogError)
		switch {
		case r.Cancelling:
			r.Finish(spool.Cancelled, runner.StatusError, "")
		case r.Spent() && j.stopped:
			r.Finish(spool.Failed, cmp.Or(r.Progress.Exit, runner.StatusError),
				fmt.Sprintf("run %d was stopped, because the keeper got a signal", r.Progress.Runs))
		default:
			r.State, r.Due = spool.Pending, r.Progress.Next
		}
	}
	if again {
		j.later(firstRetry, func() { j.conclude(true, settle) })
	} else {
		j.conclude(false, settle)
	}
}

// The waits between attempts to write a record, as on a full disk.
const (
	firstRetry = time.Second
	lastRetry  = 30 * time.Second
)

// conclude makes our last change to a record, unless that has finished, and
// releases the job. It keeps trying for as long as there is a record to change.
func (j *job) conclude(again bool, change func(*spool.Record)) {
	j.tryToConclude(firstRetry, again, change)
}

func (j *job) tryToConclude(pause time.Duration, again bool, change func(*spool.Record)) {
	k := j.keeper
	_, err := k.spool.Update(j.id, func(r *spool.Record) error {
		if !r.Finished() {
			change(r)
		}
		return nil
	})
	if err != nil && pause == firstRetry && !errors.Is(err, spool.ErrNoJob) {
		k.report(err)
	}
	select {
	case <-k.left:
	default:
		if err != nil && !errors.Is(err, spool.ErrNoJob) && !errors.Is(err, spool.ErrUnreadable) {
			j.later(pause, func() { j.tryToConclude(min(2*pause, lastRetry), again, change) })
			return
		}
	}
	k.release(j.id, again && err == nil)
}

// later calls f after a pause, or as soon as the keeper is leaving.
func (j *job) later(pause time.Duration, f func()) {
	go func() {
		select {
		case <-time.After(pause):
		case <-j.keeper.left:
		}
		f()
	}()
}
